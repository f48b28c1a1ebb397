import { setMaxListeners } from "node:events";
import PQueue from "p-queue";
import { crawlAndApply } from "#crawler/schedule/crawl-and-apply";
import type { CrawlJob } from "#crawler/types";
import type { Store } from "#protocol/store";
import type { CrawlOptions, FollowOptions } from "../options/crawl.js";
import type { CrawlDisplay } from "../output/crawl-display.js";
import { crawlDeps, openCrawler } from "./crawler.js";
import { untilInterrupted } from "./interrupt.js";
import { sourceRecords } from "./source-records.js";

/** Crawls the jobs, reading only a few ahead, and then whatever `--follow` added on the way. */
export async function runCrawls(
  jobs: AsyncIterable<CrawlJob>,
  store: Store,
  options: CrawlOptions & FollowOptions,
  display: CrawlDisplay,
): Promise<void> {
  const crawler = openCrawler(options, store);
  const deps = crawlDeps(crawler, store, options);
  const queue = new PQueue({ concurrency: options.concurrency });
  const stop = new AbortController();
  const interrupted = untilInterrupted();
  interrupted.addEventListener("abort", () => stop.abort(interrupted.reason));
  setMaxListeners(0, stop.signal);
  let followed = 0;

  async function runOne(job: CrawlJob): Promise<void> {
    const onProgress = (entries: number): void => display.reading(job.source, entries);
    const crawled = await crawlAndApply({ ...job, signal: stop.signal, onProgress }, deps);
    followed += crawled.followed;
    display.add(crawled.report, crawled.followed);
  }

  async function runAll(round: AsyncIterable<CrawlJob>): Promise<void> {
    for await (const job of round) {
      await queue.onSizeLessThan(options.concurrency);
      stop.signal.throwIfAborted();
      // Only the database can fail a job, and then every later one would fail too.
      queue.add(() => runOne(job)).catch((error) => stop.abort(error));
    }
    await queue.onIdle();
    stop.signal.throwIfAborted();
  }

  try {
    await runAll(jobs);
    while (followed > 0) {
      followed = 0;
      await runAll(followedJobs(store));
    }
  } finally {
    stop.abort();
    queue.clear();
    await queue.onIdle();
    await crawler.network.close();
  }
}

async function* followedJobs(store: Store): AsyncGenerator<CrawlJob> {
  for await (const { source, addedBy } of sourceRecords(store, "queued")) {
    if (addedBy === "followed") yield { source, addedBy };
  }
}
