import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { reply } from "#fixtures/loopback/pages";
import { jsonLines, openWorld } from "../support/ardex.js";
import { ARD, catalog, listed, names } from "../support/publisher.js";

describe("crawl", () => {
  test("prints a row a source, and fails only when every source did", async () => {
    const world = await openWorld({ [ARD]: catalog(listed("one")), "down.example/*": reply(500) });
    const mixed = await world.run("crawl", "A.Example.", "down.example", ...world.db, ...world.network);
    expect(mixed.stdout).toMatch(/^indexed +1 {2}a\.example/m);
    expect(mixed.stdout).toMatch(/^failed +0 {2}down\.example .*500/m);
    expect([mixed.code, mixed.stderr]).toEqual([
      0,
      expect.stringMatching(/^1 entry from 2 sources \(1 indexed, 1 failed\)/),
    ]);
    expect((await world.run("crawl", "down.example", ...world.db, ...world.network)).code).toBe(1);
  });

  test("with no source, recrawls the known ones and leaves imports alone", async () => {
    const pages = { [ARD]: catalog(listed("old")) };
    const world = await openWorld(pages);
    await world.crawl("--seeds", world.file("seeds.csv", "rank,domain\n1,a.example\n"));
    await world.import([listed("kept", {}, "b.example")]);
    pages[ARD] = catalog(listed("new"));
    expect((await world.crawl()).map(({ source }) => source)).toEqual(["a.example"]);
    expect(names(await world.export())).toEqual(["kept", "new"]);
  });

  test("--follow crawls the domains that a catalog points to, within the budget", async () => {
    const pointing = (host, next) => catalog(listed("own", {}, host), listed("theirs", {}, next));
    const world = await openWorld({
      [ARD]: pointing("a.example", "b.example"),
      "b.example/.well-known/ard.json": pointing("b.example", "c.example"),
      "c.example/.well-known/ard.json": pointing("c.example", "d.example"),
    });
    const reports = await world.crawl("a.example", "--follow", "--follow-budget", "2");
    expect(reports.map(({ source }) => source)).toEqual(["a.example", "b.example", "c.example"]);
  });

  test("a limit is a flag", async () => {
    const world = await openWorld({ [ARD]: catalog(listed("one", { description: "long ".repeat(500) })) });
    const [report] = await world.crawl("a.example", "--max-manifest", "1KB");
    expect(report.findings.map(({ code }) => code)).toContain("too-large");
  });
});

describe("import and export", () => {
  test("an export reads back whole, and the next crawl refreshes it", async () => {
    const pages = { [ARD]: catalog(listed("one"), listed("borrowed", {}, "b.example")) };
    const world = await openWorld(pages);
    await world.crawl("a.example");
    await world.import([listed("mine", {}, "c.example")]);
    const exported = await world.succeed("export", ...world.db);
    const copy = ["--db", join(world.folder, "copy.db")];
    await world.succeed("import", world.file("all.jsonl", exported), ...copy);
    expect(jsonLines(await world.succeed("export", ...copy))).toEqual(expect.arrayContaining(jsonLines(exported)));
    pages[ARD] = catalog(listed("two"));
    await world.succeed("crawl", ...copy, ...world.network);
    expect(names(jsonLines(await world.succeed("export", ...copy)))).toEqual(["mine", "two"]);
  });

  test("importing a file again replaces its entries, unless it has broken", async () => {
    const world = await openWorld();
    await world.import([listed("one")]);
    await world.import([listed("two")]);
    const { code, stderr } = await world.run("import", world.file("entries.json", '{"entries": [\n{'), ...world.db);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/entries\.json was not imported: .*JSON/)]);
    expect(names(await world.export())).toEqual(["two"]);
  });
});

describe("search", () => {
  const priced = (name, price) => listed(name, { tags: [name], metadata: { price } });

  test("takes filters, ranges and a limit, and explains", async () => {
    const world = await openWorld();
    await world.import([priced("cheap", 5), priced("fair", 20), priced("dear", 90)]);
    const find = async (...flags) =>
      JSON.parse(await world.succeed("search", "weather", "forecast", "--json", ...world.db, ...flags)).results;
    expect(names(await find("--filter", "tags=cheap", "--filter", "tags=dear"))).toEqual(["cheap", "dear"]);
    expect(names(await find("--filter", "metadata.price>=10", "--filter", "metadata.price<=50"))).toEqual(["fair"]);
    expect(await find("--limit", "1")).toHaveLength(1);
    const explained = await world.succeed("search", "forecast", "--explain", "--limit", "1", ...world.db);
    expect(explained).toMatch(/https:\/\/a\.example\/mcp\n +getForecast\(city\)\n +\d+\.\d\d {2}.*forecast/);
  });

  test("asks another registry, with its token", async () => {
    const world = await openWorld();
    await world.import([listed("one")]);
    const env = { READER: await world.token("read") };
    const { url } = await world.serve(["--no-crawl", "--private"]);
    const refused = await world.run("search", "weather", "--registry", url);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/token/)]);
    const { stdout } = await world.start(
      ["search", "weather", "--registry", url, "--source-token", `${url}=READER`],
      env,
    ).ended;
    expect(stdout).toMatch(/urn:air:a\.example:one/);
  });
});

test("a publisher's control characters never reach the terminal", async () => {
  const nasty = "weather\u001b]0;owned\u0007\u009b2J\u202e";
  const world = await openWorld({
    [ARD]: catalog(
      listed("one", { displayName: nasty, description: nasty, representativeQueries: [nasty], [nasty]: null }),
    ),
  });
  await world.crawl("a.example");
  for (const args of [
    ["check", "a.example", ...world.network],
    ["search", "weather"],
    ["search", "weather", "--json"],
    ["export"],
  ]) {
    const { stdout } = await world.run(...args, ...world.db);
    expect(stdout).toMatch(/owned/);
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

describe("curation", () => {
  test("status and sources tell what is held, and remove forgets it", async () => {
    const world = await openWorld({ [ARD]: catalog(listed("one")), "down.example/*": reply(500) });
    await world.crawl("a.example", "down.example");
    expect(JSON.parse(await world.succeed("status", "--json", ...world.db))).toMatchObject({
      entries: 1,
      sources: { indexed: 1, failed: 1 },
    });
    expect(await world.succeed("sources", "--outcome", "failed", ...world.db)).toMatch(
      /^OUTCOME.*\nfailed .*down\.example\n$/,
    );
    expect(await world.succeed("sources", "down.example", ...world.db)).toMatch(/fix: /);
    await world.succeed("remove", "https://a.example", ...world.db);
    expect(await world.export()).toEqual([]);
    expect((await world.run("remove", "a.example", ...world.db)).code).toBe(1);
  });

  test("a block holds across recrawls until it is lifted", async () => {
    const world = await openWorld({ [ARD]: catalog(listed("one"), listed("two")) });
    await world.crawl("a.example");
    await world.succeed("block", "urn:air:a.example:one", ...world.db);
    await world.crawl("a.example");
    expect(names(await world.export())).toEqual(["two"]);
    expect(await world.succeed("block", ...world.db)).toBe("urn:air:a.example:one\n");
    await world.succeed("block", "--lift", "urn:air:a.example:one", ...world.db);
    expect(names(await world.export())).toEqual(["one", "two"]);
  });

  test("a revoked token stops working in a running server", async () => {
    const world = await openWorld();
    const secret = await world.token("read");
    const server = await world.serve(["--private"]);
    expect((await server.call("GET", "/agents", undefined, secret)).status).toBe(200);
    const listing = await world.succeed("token", "list", "--json", ...world.db);
    expect(listing).not.toContain(secret);
    await world.succeed("token", "revoke", JSON.parse(listing).id, ...world.db);
    expect((await server.call("GET", "/agents", undefined, secret)).status).toBe(401);
  });

  test("admission flags hold for a crawl and for a server", async () => {
    const world = await openWorld({ [ARD]: catalog(listed("own"), listed("borrowed", {}, "b.example")) });
    expect((await world.crawl("a.example", "--require-authority", "hosted"))[0].entries).toBe(1);
    expect((await world.crawl("a.example"))[0].entries).toBe(2);
    const server = await world.serve(["--no-crawl", "--require-authority", "hosted"]);
    expect(names(await server.search("weather"))).toEqual(["own"]);
  });
});
