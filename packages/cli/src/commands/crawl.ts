import { setMaxListeners } from "node:events";
import { statSync } from "node:fs";
import type { Command } from "commander";
import PQueue from "p-queue";
import { crawlAndApply } from "#crawler/schedule/crawl-and-apply";
import { readSeeds } from "#crawler/seeds";
import type { CrawlJob } from "#crawler/types";
import { InputError } from "#protocol/errors";
import { isCrawlable } from "#protocol/source";
import type { Store } from "#protocol/store";
import {
  addCrawlFlags,
  addFollowFlags,
  addSeedsFlag,
  type CrawlOptions,
  type FollowOptions,
} from "../options/crawl.js";
import { addExamples } from "../options/flag.js";
import { requireSeeds, typedSources } from "../options/sources.js";
import { addStoreFlags, type StoreOptions } from "../options/store.js";
import { CrawlDisplay } from "../output/crawl-display.js";
import { tell } from "../output/terminal.js";
import { crawlDeps, openCrawler } from "../wiring/crawler.js";
import { untilInterrupted } from "../wiring/interrupt.js";
import { sourceRecords } from "../wiring/source-records.js";
import { withStore } from "../wiring/store.js";

interface CrawlCommandOptions extends StoreOptions, CrawlOptions, FollowOptions {
  seeds?: string;
  json?: boolean;
}

export function define(program: Command): void {
  const command = program
    .command("crawl")
    .summary("crawl these sources, or all known ones, now")
    .description(
      "Crawl these sources, or all known ones, now. The schedule and cache lifetimes are ignored, but a host's Retry-After is not.",
    )
    .argument("[source...]", "domains, catalog URLs or feeds (mcp-registry:, git:, npm:, oci:)")
    .option("--json", "print one report a line")
    .action(crawl);
  addSeedsFlag(command);
  addFollowFlags(command);
  addStoreFlags(command);
  addCrawlFlags(command);
  addExamples(command, [
    "ardex crawl example.com",
    "ardex crawl --seeds top-1m.csv --probe ard --concurrency 128",
    "ardex crawl mcp-registry:",
  ]);
}

async function crawl(given: string[], options: CrawlCommandOptions): Promise<void> {
  const typed = typedSources(given);
  requireSeeds(options.seeds);
  const namesSources = typed.length > 0 || options.seeds !== undefined;
  const display = new CrawlDisplay(options.json);
  await withStore(options, { create: namesSources }, async (store) => {
    if (display.hasBar) display.expect(await countJobs(store, typed, options.seeds));
    await runJobs(namesSources ? namedJobs(typed, options.seeds, display) : knownJobs(store), store, options, display);
  }).finally(() => display.end());
  if (display.crawled === 0 && namesSources)
    throw new InputError(`${options.seeds} names no source: give one domain a line`);
  if (display.crawled === 0) tell('The index has no sources to crawl. Name one: "ardex crawl example.com".');
  else if (display.outcomes.failed === display.crawled) process.exitCode = 1;
}

async function* namedJobs(typed: string[], seeds: string | undefined, display: CrawlDisplay): AsyncGenerator<CrawlJob> {
  for (const source of typed) yield { source, addedBy: "typed" };
  if (seeds === undefined) return;
  for await (const source of readSeeds(seeds, (problem) => display.warn(problem))) {
    if (!typed.includes(source)) yield { source, addedBy: "seeded" };
  }
}

async function* knownJobs(store: Store): AsyncGenerator<CrawlJob> {
  for await (const { source, addedBy } of sourceRecords(store)) {
    if (isCrawlable(source)) yield { source, addedBy };
  }
}

/** Undefined when the seeds come down a pipe, which can be read only once. */
async function countJobs(store: Store, typed: string[], seeds: string | undefined): Promise<number | undefined> {
  if (seeds === undefined)
    return typed.length || Object.values((await store.status()).sources).reduce((sum, count) => sum + count);
  if (statSync(seeds, { throwIfNoEntry: false })?.isFile() === false) return undefined;
  let count = typed.length;
  for await (const _ of readSeeds(seeds, () => {})) count++;
  return count;
}

async function runJobs(
  jobs: AsyncIterable<CrawlJob>,
  store: Store,
  options: CrawlCommandOptions,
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
