import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { runWorker, type WorkerOptions } from "#cluster/queue/worker";
import { queryPostgres } from "#fixtures/postgres/server";
import { siteOf } from "#protocol/domain";
import { SILENT_LOG } from "#protocol/log";
import { DAY } from "#protocol/time";
import { snapshot } from "../indexer/store/support.js";
import { connect, eventually, usePostgres } from "./support.js";

const postgres = usePostgres();
const aborted = async (signal: AbortSignal) => void (signal.aborted || (await once(signal, "abort")));

/** A worker whose crawls do `visit`, and then record an empty source. */
async function startWorker(url: string, visit: WorkerOptions["crawl"], options: Partial<WorkerOptions> = {}) {
  const cluster = await connect(url);
  const crawl: WorkerOptions["crawl"] = async (job) => {
    await visit(job);
    job.signal.throwIfAborted();
    const schedule = { nextAt: Date.now() + DAY, intervalMs: DAY, failures: 0 };
    await cluster.store.apply(snapshot(job.source, []), { addedBy: job.addedBy, schedule });
  };
  const stopping = new AbortController();
  const running = runWorker(
    cluster,
    { concurrency: 4, log: SILENT_LOG, crawl, upkeep: aborted, ...options },
    stopping.signal,
  );
  const stop = () => {
    stopping.abort();
    return running;
  };
  onTestFinished(stop);
  return { store: cluster.store, stop };
}

describe("workers", () => {
  it("crawl each source once, and never one site twice at a time", async () => {
    const url = await postgres.createDatabase();
    const [busy, crawled, overlaps] = [new Set<string>(), [] as string[], [] as string[]];
    const visit: WorkerOptions["crawl"] = async ({ source }) => {
      if (busy.has(siteOf(source))) overlaps.push(source);
      busy.add(siteOf(source));
      crawled.push(source);
      await setTimeout(10);
      busy.delete(siteOf(source));
    };
    const [{ store }] = await Promise.all([startWorker(url, visit), startWorker(url, visit), startWorker(url, visit)]);
    const sources = Array.from({ length: 150 }, (_, index) => `host${index}.site${index % 15}.example`);
    for (let start = 0; start < sources.length; start += 30) {
      await store.enqueue(sources.slice(start, start + 30), "seeded");
      await eventually(() => expect(crawled.length).toBeGreaterThan(start));
    }
    await eventually(async () => expect((await store.status()).sources.empty).toBe(150));
    expect([overlaps, crawled.sort()]).toEqual([[], sources.sort()]);
    const waiting = "SELECT 1 FROM ardex_queue.job WHERE name = 'crawl'";
    await eventually(async () => expect(await queryPostgres(url, waiting)).toEqual([]));
  });

  it("fill their slots though one site has most of the due sources, and a source of another fails", async () => {
    const url = await postgres.createDatabase();
    const { store } = await connect(url);
    const crowd = Array.from({ length: 600 }, (_, index) => `host${index}.crowd.example`);
    await store.enqueue([...crowd, "faulty.a.example", "sound.a.example", "b.example"], "seeded");
    await startWorker(url, async ({ source, signal }) => {
      if (source.endsWith("crowd.example")) await aborted(signal);
      if (source.startsWith("faulty")) throw new Error("a fault");
    });
    await eventually(async () => expect((await store.status()).sources.empty).toBe(2));
  });

  it("keep a site for as long as its crawl takes, and stop once the job has passed to another", async () => {
    const url = await postgres.createDatabase();
    const signals: AbortSignal[] = [];
    const { store } = await startWorker(url, ({ signal }) => aborted(signals[signals.push(signal) - 1] as AbortSignal));
    await store.enqueue(["slow.example"], "seeded");
    await eventually(() => expect(signals).toHaveLength(1));
    const startedOn = async () =>
      Number((await queryPostgres(url, "SELECT started_on FROM ardex_queue.job WHERE name = 'crawl'"))[0]?.started_on);
    const taken = await startedOn();
    await eventually(async () => expect(await startedOn()).toBeGreaterThan(taken));
    expect(signals[0]?.aborted).toBe(false);

    await queryPostgres(url, "UPDATE ardex_queue.job SET retry_count = retry_count + 1 WHERE name = 'crawl'");
    await eventually(() => expect(signals[0]?.aborted).toBe(true));
    expect(await startedOn()).toBeGreaterThan(0);
  });

  it("hold a job longer each time that it has come back", async () => {
    const url = await postgres.createDatabase();
    const { store } = await startWorker(url, ({ signal }) => aborted(signal));
    await store.enqueue(["huge.example"], "seeded");
    const expire = "UPDATE ardex_queue.job SET state = 'retry' WHERE name = 'crawl' AND state = 'active' RETURNING 1";
    await eventually(async () => expect(await queryPostgres(url, expire)).toHaveLength(1));
    const extended = "SELECT 1 FROM ardex_queue.job WHERE name = 'crawl' AND started_on > now()";
    await eventually(async () => expect(await queryPostgres(url, extended)).toHaveLength(1));
  });

  it("hand their sites and the upkeep on when they stop", async () => {
    const url = await postgres.createDatabase();
    const events: string[] = [];
    const upkeepOf = (name: string) => async (signal: AbortSignal) => {
      events.push(`${name} starts`);
      await aborted(signal);
      events.push(`${name} stops`);
    };
    let isCrawling = false;
    const hang: WorkerOptions["crawl"] = ({ signal }) => {
      isCrawling = true;
      return aborted(signal);
    };
    const first = await startWorker(url, hang, { upkeep: upkeepOf("first") });
    await first.store.enqueue(["a.example"], "seeded");
    await eventually(() => expect([isCrawling, events.length]).toEqual([true, 1]));
    const { store } = await startWorker(url, async () => {}, { upkeep: upkeepOf("second") });
    await store.enqueue(["b.example"], "seeded");
    await first.stop();
    await eventually(async () => expect((await store.status()).sources.empty).toBe(2));
    await eventually(() => expect(events).toEqual(["first starts", "first stops", "second starts"]));
  });
});
