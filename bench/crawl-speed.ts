// Crawl rate, requests, memory, and search while crawling, through the built command line. Exits 1 under a target.
// Usage: crawl-speed.js [DOMAINS] [ENTRIES]. It also crawls ten times DOMAINS, to compare memory.
import { startPublishers } from "./cluster/publishers.js";
import { type RateFigures, timeCrawl } from "./crawl/rate.js";
import { CONCURRENCY, Rig } from "./crawl/rig.js";
import { timeSearch } from "./crawl/search-under-load.js";

const LEAST_SHARE = 0.5;
const MOST_REQUESTS = 20;
const MOST_MEMORY_GROWTH = 1.5;
const MOST_SLOWDOWN = 3;

const [count = 1000, entries = 100_000] = process.argv.slice(2).map(Number);
const rig = new Rig(await startPublishers(0));

async function crawlRow(domains: number): Promise<RateFigures> {
  const figures = await timeCrawl(rig, domains);
  const { domainsASecond, share, requestsADomain, megabytes } = figures;
  console.log(
    `| ${domains} | ${domainsASecond.toFixed(0)} | ${share.toFixed(2)} | ${requestsADomain.toFixed(1)} | ${megabytes.toFixed(0)} |`,
  );
  return figures;
}

try {
  console.log(`Each domain has a catalog of three MCP cards. --concurrency ${CONCURRENCY} --delay 0.\n`);
  console.log(
    "| Domains | Domains a second | Share of a bare client's rate | Requests a domain | Peak memory, MB |\n|---|---|---|---|---|",
  );
  const [few, many] = [await crawlRow(count), await crawlRow(10 * count)];

  const { idle, crawling } = await timeSearch(rig, entries, 5 * count);
  console.log("\n| Entries | Search p95 idle, ms | While crawling, ms | Ratio |\n|---|---|---|---|");
  console.log(`| ${entries} | ${idle.toFixed(1)} | ${crawling.toFixed(1)} | ${(crawling / idle).toFixed(1)} |\n`);

  const targets = {
    [`at least ${LEAST_SHARE} of a bare client's rate`]: Math.min(few.share, many.share) >= LEAST_SHARE,
    [`at most ${MOST_REQUESTS} requests a domain`]: many.requestsADomain <= MOST_REQUESTS,
    [`at most ${MOST_MEMORY_GROWTH} times the memory for ten times the domains`]:
      many.megabytes <= MOST_MEMORY_GROWTH * few.megabytes,
    [`search at most ${MOST_SLOWDOWN} times as slow while crawling`]: crawling <= MOST_SLOWDOWN * idle,
  };
  for (const [target, isMet] of Object.entries(targets)) console.log(`${isMet ? "Met" : "MISSED"}: ${target}`);
  if (Object.values(targets).includes(false)) process.exitCode = 1;
} finally {
  await rig.close();
}
