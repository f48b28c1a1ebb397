import { WELL_KNOWN_PATHS } from "#artifacts/well-known";
import type { Finding } from "#protocol/finding";
import { type Content, readContent } from "../documents/content.js";
import { isFailure, type Loaded, load } from "../documents/load.js";
import type { Candidate } from "../entries/candidate.js";
import { nameOfUrl } from "../entries/from-artifact.js";
import type { Run } from "../run.js";
import { ARD_PATH } from "./hint.js";
import { takeDocument } from "./lone-artifact.js";

const ROUTE = "probe";
/** Faults of a document that is there, unlike the pages and errors that sites give for a path they do not know. */
const DAMAGE = ["invalid-json", "invalid-yaml", "yaml-alias-bomb", "too-deep", "too-large"];

/** Tries each format's own paths. With `onlyKnown`, it asks only for those that gave something before. */
export async function probeFormats(
  run: Run,
  onlyKnown: boolean,
): Promise<{ candidates: Candidate[]; isRead: boolean }> {
  if (onlyKnown) run.troubled.add(ROUTE);
  const found: Candidate[][] = [];
  const bodies: Uint8Array[] = [];
  const refusals: Finding[] = [];
  let isRead = false;
  for (const { paths, type } of WELL_KNOWN_PATHS) {
    const urls = paths.map((path) => run.source.origin + path);
    for (const url of urls.filter((url) => !onlyKnown || run.memory.before(url))) {
      const loaded = await probe(run, url, type);
      if (isSingledOut(run, loaded)) refusals.push(...loaded.faults);
      const body = loaded.good?.body;
      if (!body) continue;
      isRead ||= loaded.status === "read";
      // Some servers give one document at every path.
      if (bodies.some((earlier) => Buffer.compare(earlier, body) === 0)) break;
      bodies.push(body);
      found.push(await takeDocument(run, loaded, { url, name: nameOfUrl(urls[0] ?? url), route: ROUTE }));
      break;
    }
  }
  run.tell(refusals, found.length > 0 ? "info" : "warning");
  return { candidates: found.flat(), isRead };
}

/** A site that answers 404 for what it lacks may well have something at a path that it refuses or fails on. */
function isSingledOut(run: Run, { status }: Loaded<Content>): boolean {
  const isRefused = status === "disallowed" || status === "blocked" || status === "failed";
  return isRefused && run.statuses.get(run.source.origin + ARD_PATH) === "absent";
}

async function probe(run: Run, url: string, type: string): Promise<Loaded<Content>> {
  const { limits } = run.settings;
  const loaded = await load(run, {
    url,
    route: ROUTE,
    accept: `${type}, application/json, */*;q=0.5`,
    maxBytes: limits.artifactBytes,
    read: (body, finalUrl, rules) => readContent(body, finalUrl, { expect: "artifact-first", depth: 0, ...rules }),
  });
  if (isFailure(loaded.status)) run.troubled.add(ROUTE);
  else if (loaded.status !== "disallowed") return loaded;
  const wasMeant = run.memory.before(url) || loaded.faults.some(({ code }) => DAMAGE.includes(code));
  if (wasMeant) run.tell(loaded.faults, "warning");
  return loaded;
}
