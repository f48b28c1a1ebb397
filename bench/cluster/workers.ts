import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { LoopbackWeb } from "#fixtures/loopback/web";
import type { Store } from "#protocol/store";
import { SECOND } from "#protocol/time";

const ARDEX = fileURLToPath(new URL("../../packages/cli/src/main.js", import.meta.url));
const MS_A_CLOCK_TICK = 10;

export interface Fleet {
  url: string;
  store: Store;
  web: LoopbackWeb;
  workers: number;
  concurrency: number;
}

export interface CrawlFigures {
  domainsASecond: number;
  requestsADomain: number;
  /** NaN where there is no /proc. */
  cpuMsADomain: number;
}

/** Times real `ardex worker` processes over new domains, `<prefix>0.example` and on, after one round to warm them up. */
export async function timeWorkers(fleet: Fleet, prefix: string, domains: number): Promise<CrawlFigures> {
  const { url, web, workers, concurrency } = fleet;
  const env = { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: web.caFile };
  const args = [
    ARDEX,
    "worker",
    "--cluster",
    url,
    "--concurrency",
    String(concurrency),
    "--log-level",
    "warn",
    ...web.flags,
  ];
  const children = Array.from({ length: workers }, () =>
    spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "inherit"] }),
  );
  const exits = children.map((child) => once(child, "exit"));
  try {
    await crawl(fleet, children, `${prefix}-warm`, 2 * workers * concurrency);
    const [started, requests, cpuMs] = [performance.now(), web.requests.length, cpuMsOf(children)];
    await crawl(fleet, children, prefix, domains);
    return {
      domainsASecond: (domains * SECOND) / (performance.now() - started),
      requestsADomain: (web.requests.length - requests) / domains,
      cpuMsADomain: (cpuMsOf(children) - cpuMs) / domains,
    };
  } finally {
    for (const child of children) child.kill("SIGTERM");
    await Promise.all(exits);
  }
}

async function crawl({ store }: Fleet, children: ChildProcess[], prefix: string, domains: number): Promise<void> {
  await store.enqueue(
    Array.from({ length: domains }, (_, number) => `${prefix}${number}.example`),
    "seeded",
  );
  while ((await store.countAdded("seeded")).queued > 0) {
    if (children.some(({ exitCode }) => exitCode !== null)) throw new Error("A worker exited");
    await setTimeout(100);
  }
  const { failed } = (await store.status()).sources;
  if (failed > 0) throw new Error(`${failed} crawls failed, so the timing means nothing`);
}

function cpuMsOf(children: ChildProcess[]): number {
  const ticksOf = ({ pid }: ChildProcess): number => {
    const stat = `/proc/${pid}/stat`;
    const [user, system] = existsSync(stat) ? readFileSync(stat, "utf8").split(" ").slice(13, 15) : [];
    return Number(user) + Number(system);
  };
  return children.reduce((ms, child) => ms + ticksOf(child) * MS_A_CLOCK_TICK, 0);
}
