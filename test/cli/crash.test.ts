import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually, openWorld } from "../support/ardex.js";
import { catalog, listed } from "../support/publisher.js";

const HOSTS = Array.from({ length: 12 }, (_, index) => `p${index}.example`);
const ENTRIES = 150;
/** Each is how many catalogs have been asked for, and how many milliseconds after that the kill comes. */
const KILL_POINTS = fc.sample(fc.tuple(fc.integer({ min: 1, max: HOSTS.length }), fc.integer({ min: 0, max: 60 })), {
  seed: 7,
  numRuns: 4,
});

function makeAllDue(file) {
  const db = new Database(file);
  db.exec("UPDATE sources SET next_at = 0");
  db.close();
}

test.each(["crawl", "serve"])(
  "%s, killed at random points, leaves each source wholly old or wholly new",
  { timeout: 180_000 },
  async (command) => {
    let round = 0;
    const world = await openWorld((host, path) => {
      const entries = Array.from({ length: ENTRIES }, (_, index) =>
        listed(`r${round}-${index}`, { metadata: { round } }, host),
      );
      return path === "/.well-known/ard.json" ? catalog(...entries) : undefined;
    });
    await world.crawl(...HOSTS);
    for (const [catalogs, delay] of KILL_POINTS) {
      round++;
      world.web.requests.length = 0;
      makeAllDue(world.dbFile);
      const job = world.start([command, "--concurrency", "3", ...world.db, ...world.network], { ARDEX_PORT: "0" });
      await eventually(() =>
        expect(world.web.requests.filter(({ path }) => path.endsWith("ard.json")).length).toBeGreaterThanOrEqual(
          catalogs,
        ),
      );
      await sleep(delay);
      await job.stop("SIGKILL");

      const served = await world.export();
      for (const host of HOSTS) {
        const rounds = served.filter(({ ardex }) => ardex.origin.source === host).map(({ metadata }) => metadata.round);
        expect([rounds.length, new Set(rounds).size]).toEqual([ENTRIES, 1]);
      }
      const db = new Database(world.dbFile);
      expect(db.pragma("integrity_check", { simple: true })).toBe("ok");
      db.close();
    }
    await world.crawl();
    const server = await world.serve(["--no-crawl"]);
    const { body } = await server.call("POST", "/explore", {
      query: { text: "weather" },
      resultType: { facets: [{ field: "metadata.round" }] },
    });
    expect(body.facets["metadata.round"].buckets).toEqual([{ value: String(round), count: ENTRIES * HOSTS.length }]);
  },
);
