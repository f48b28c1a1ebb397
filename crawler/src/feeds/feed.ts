import { LOCAL_DOMAIN, normalDomain } from "#protocol/domain";
import { FindingList } from "#protocol/finding-list";
import { shortHash } from "#protocol/identifier";
import { withoutBlanks } from "#protocol/json";
import type { Outcome, Snapshot, SourceContent } from "#protocol/snapshot";
import type { AddedBy, FeedScheme, Source } from "#protocol/source";
import { DAY } from "#protocol/time";
import { EntryList } from "../entries/entry-list.js";
import { crawlFinding } from "../findings.js";
import { reportOf } from "../report/report.js";
import type { CrawlJob, CrawlSettings } from "../types.js";
import type { Visit, Web } from "../web/types.js";
import { badFeed, FeedError } from "./errors.js";
import { gitFeed } from "./git/git-feed.js";
import { registryFeed } from "./mcp-registry/registry-feed.js";
import { npmFeed } from "./npm-feed.js";
import { ociFeed } from "./oci/oci-feed.js";
import { FeedRequests } from "./requests.js";
import { FEED_ALLOWANCE, type Feed, type FeedRun, type Reading } from "./types.js";

/** Each throws a FeedError for a target that is malformed. */
const FEEDS: Record<FeedScheme, (target: string, settings: CrawlSettings, addedBy: AddedBy) => Feed | Promise<Feed>> = {
  "mcp-registry": registryFeed,
  git: gitFeed,
  npm: npmFeed,
  oci: ociFeed,
};

const NOTHING: SourceContent = { documents: [], entries: [] };

export async function crawlFeed(
  { name: source, scheme, target }: Extract<Source, { kind: "feed" }>,
  job: CrawlJob,
  previous: SourceContent | undefined,
  { web, settings }: { web: Web; settings: CrawlSettings },
): Promise<Snapshot> {
  const before = previous ?? NOTHING;
  const time = settings.now();
  const findings = new FindingList();
  let requests: FeedRequests | undefined;
  const snapshot = (content: SourceContent, outcome: Outcome, freshForMs?: number): Snapshot => {
    const parts = { outcome, entries: content.entries.length, probes: requests?.probes, findings: findings.list() };
    const report = reportOf(source, time, parts);
    return { source, time, ...content, report, ...withoutBlanks({ freshForMs, retryAt: requests?.retryAt }) };
  };

  try {
    if (job.addedBy === "submitted" || job.addedBy === "followed") throw badFeed("Only an operator can name a feed.");
    const feed = await FEEDS[scheme](target, settings, job.addedBy);
    requests = new FeedRequests(await visitFor(feed, job, web), scheme);
    const held = new Map(before.documents.map((document) => [document.url, document]));
    const run = { source, job, settings, time, held, requests, findings };
    const reading = await feed.read(run);
    job.signal?.throwIfAborted();
    const content = contentOf(reading, feed, run, before);
    job.onProgress?.(content.entries.length);
    return snapshot(content, content.entries.length > 0 ? "indexed" : "empty", reading.freshForMs);
  } catch (error) {
    job.signal?.throwIfAborted();
    if (!(error instanceof FeedError)) throw error;
    findings.add(error.finding);
    if (error.withdraws) return snapshot(NOTHING, "empty");
    return snapshot(lastGood(source, before, time, settings, findings), "failed");
  }
}

function visitFor({ url, isConfigured }: Feed, { addedBy, signal }: CrawlJob, web: Web): Promise<Visit> | Visit {
  if (!url) return web.visitWith({}, signal);
  const place = { kind: "document", name: url.href, host: url.hostname, origin: url.origin } as const;
  return web.visit(place, isConfigured ? "typed" : addedBy, signal);
}

function contentOf(reading: Reading, { url, project }: Feed, run: FeedRun, before: SourceContent): SourceContent {
  const { limits, admission, as } = run.settings;
  const host = normalDomain(url?.hostname ?? "") ?? as ?? LOCAL_DOMAIN;
  // Anyone can publish on the host, and `a/b-c` would otherwise mint the same names as `a-b/c`.
  const namespace = project && `${url ? project : project.split(/[/\\]/).at(-1)}-${shortHash(project)}`;
  const list = new EntryList({ source: run.source, host, authority: "feed", namespace }, run.findings);
  for (const candidate of reading.candidates) list.add(candidate);
  const entries = list.finish({ admission, previous: before.entries, most: limits.entries * FEED_ALLOWANCE });
  if (!reading.isPartial) return { documents: reading.documents, entries };
  const read = new Set(entries.map(({ identifier }) => identifier));
  const unread = before.entries.filter(({ identifier }) => !read.has(identifier));
  return { documents: reading.documents, entries: [...entries, ...unread] };
}

function lastGood(
  source: string,
  { documents, entries }: SourceContent,
  time: number,
  { limits }: CrawlSettings,
  findings: FindingList,
): SourceContent {
  if (entries.length === 0) return { documents, entries };
  const head = documents.find(({ url }) => url === source);
  if (head && time - head.goodAt > limits.graceDays * DAY) {
    findings.add(crawlFinding("grace-ended", `The feed has failed for ${limits.graceDays} days.`));
    return NOTHING;
  }
  findings.add(crawlFinding("last-good-kept", `The feed's ${entries.length} entries are kept as they were.`));
  // Entries that came from an export have no documents. Their grace starts now.
  return { documents: head ? documents : [...documents, { url: source, goodAt: time }], entries };
}
