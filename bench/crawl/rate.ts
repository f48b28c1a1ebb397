import type { Report } from "#protocol/snapshot";
import { CARDS_A_PUBLISHER } from "../cluster/publishers.js";
import { ARDEX, CONCURRENCY, domains, type Ended, type Rig } from "./rig.js";

export interface RateFigures {
  domainsASecond: number;
  /** Of the bare client's rate. */
  share: number;
  requestsADomain: number;
  megabytes: number;
}

/** Times `ardex crawl` into a new index, and then a bare client that repeats its requests. */
export async function timeCrawl(rig: Rig, count: number): Promise<RateFigures> {
  const { web } = rig;
  const repeat = (paths: Map<string, string[]>): Promise<Ended> => {
    const file = rig.file("paths.json", JSON.stringify(Object.fromEntries(paths)));
    return rig.run("./bare-client.js", [file, String(web.port), String(CONCURRENCY)]);
  };
  // The publishers make each certificate on first use, which neither side should pay for.
  await repeat(new Map(domains(count).map((host) => [host, ["/"]])));
  web.requests.length = 0;

  const seeds = rig.file("seeds.txt", domains(count).join("\n"));
  const crawl = await rig.run(ARDEX, ["crawl", "--seeds", seeds, "--db", `${count}.db`, "--json", ...rig.crawlFlags]);
  const reports: Report[] = crawl.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const whole = reports.filter(({ entries }) => entries === CARDS_A_PUBLISHER).length;
  if (whole !== count) throw new Error(`Only ${whole} of ${count} domains were indexed, so the timing means nothing`);

  const requests = web.requests.splice(0);
  const paths = new Map<string, string[]>();
  for (const { host, path } of requests) paths.set(host, [...(paths.get(host) ?? []), path]);
  const floor = await repeat(paths);
  const { seconds, megabytes } = crawl;
  return {
    domainsASecond: count / seconds,
    share: floor.seconds / seconds,
    requestsADomain: requests.length / count,
    megabytes,
  };
}
