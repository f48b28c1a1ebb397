import type { Store } from "#protocol/store";
import { DAY, HOUR } from "#protocol/time";
import { entry, put, START, snapshot } from "./support.js";

const ENDPOINT = "https://tides.example/mcp";
const LEASED = "urn:air:crew.example:rota";

/** Puts one of everything in a store whose clock stands at START. Gives the secret of its token. */
export async function fillWithSample(store: Store): Promise<string> {
  const versions = ["1.0.0", "2.0.0"].map((version) => entry("tides.example:tables", { version, urls: [ENDPOINT] }));
  const documents = [{ url: "https://tides.example/ard.json", etag: '"7"', goodAt: START, body: Buffer.from("{}") }];
  const schedule = { nextAt: START + HOUR, intervalMs: HOUR, failures: 0 };
  await put(store, "tides.example", [entry("tides.example:withdrawn")]);
  const crawled = snapshot("tides.example", versions, { documents, readings: [{ url: ENDPOINT, health: "up" }] });
  await store.apply(crawled, { addedBy: "typed", schedule });
  await put(store, "blog.tides.example", [entry("tides.example:tables", { authority: "site" })]);
  await put(store, "spam.example", [entry("spam.example:offers")]);
  await store.setBlocked("spam.example", true);
  await store.enqueue(["new.example"], "submitted");
  await store.pause("busy.example", START + DAY);
  const rota = entry("crew.example:rota", { authority: "operator", displayName: "Crew rota" });
  const terms = { identifier: LEASED, ttlSeconds: 60, healthUrl: "https://crew.example/up" };
  await store.register(snapshot(`registration:${LEASED}`, [rota]), terms);
  return (await store.createToken("read", "dashboard")).secret;
}

/** All that a store can be asked, leaving out what is random or depends on the kind of database. */
export async function everythingIn(store: Store) {
  const sources = await store.sources({ limit: 100 });
  const detailsOf = async ({ source }: { source: string }) => [
    await store.content(source),
    await store.report(source),
    await store.history(source),
  ];
  return {
    sources,
    details: await Promise.all(sources.map(detailsOf)),
    due: await store.due(100),
    status: { ...(await store.status()), bytes: 0 },
    days: await store.crawlsByDay(2),
    changes: (await store.changes(undefined, 100)).changes.map(({ cursor: _, ...change }) => change),
    pause: await store.pausedUntil("busy.example"),
    blocks: await store.blocks(),
    tokens: (await store.tokens()).map(({ id: _, ...token }) => token),
    leases: await store.polledLeases(),
    endpoints: await store.dueEndpoints(START + 1, 100),
  };
}
