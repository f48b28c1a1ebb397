import { describe, expect, test } from "vitest";
import { MEDIA_TYPES } from "#protocol/media-types";
import { DAY } from "#protocol/time";
import { entry, namesOf } from "../support/services.js";
import { fakeClock, many, pathOf, type Registry, serve, weather } from "./support.js";

const list = (registry: Registry, parameters: Record<string, string>) =>
  registry.call("GET", `/agents?${new URLSearchParams(parameters)}`);

describe("GET /agents", () => {
  test("pages through ties and writes without repeating or skipping", async () => {
    const entries = many(45, (at) => weather(`e${at}`, { updatedAt: "2026-01-01T00:00:00Z" }));
    const registry = await serve({ entries });
    const first = (await list(registry, { orderBy: "updatedAt DESC" })).body;
    expect([first.items.length, first.total]).toEqual([20, 45]);
    await registry.add(...entries.filter(({ identifier }) => identifier !== first.items[0].identifier));
    const rest = (await list(registry, { orderBy: "updated_at desc", pageToken: first.pageToken, pageSize: "100" }))
      .body;
    expect(namesOf([...first.items, ...rest.items]).sort()).toEqual(namesOf(entries).sort());
    expect(Object.keys(rest)).toEqual(["items", "total"]);
    expect((await list(registry, { orderBy: "name", pageToken: first.pageToken })).status).toBe(400);
  });

  test.each([
    [`type = '${MEDIA_TYPES.a2a}'`, ["Salt AND Pepper"]],
    [`type=${MEDIA_TYPES.a2a},${MEDIA_TYPES.mcp} and publisherId = a.example`, ["O'Hare flights", "Salt AND Pepper"]],
    ['publisherId = "b.example, c.example"', ["Late"]],
    ["displayName = 'salt and pepper'", ["Salt AND Pepper"]],
    ["displayName = 'o\\'hare'", ["O'Hare flights"]],
    ["displayName = hare flights", ["O'Hare flights"]],
    ["createdAfter > '2030-01-02'", ["Late"]],
    ["updatedAfter = 2030-01-02T00:00:00+01:00 AND ardex.kind = mcp", ["Late"]],
    ["tags = air", ["O'Hare flights"]],
  ])("filter %s", async (filter, names) => {
    const clock = fakeClock();
    const entries = [
      entry("a.example", "one", { displayName: "Salt AND Pepper", type: MEDIA_TYPES.a2a }),
      entry("a.example", "two", { displayName: "O'Hare flights", tags: ["air"] }),
    ];
    const registry = await serve({ entries, services: { now: clock.now } });
    clock.time += 3 * DAY;
    await registry.add(entry("b.example", "Late"));
    const { body } = await list(registry, { filter, orderBy: "name" });
    expect([namesOf(body.items), body.total]).toEqual([names, names.length]);
  });

  test.each([
    ["q=weather", /unknown parameter "q"/],
    ["__proto__=1", /unknown parameter "__proto__"/],
    ["pageSize=101", /pageSize must be <= 100/],
    ["pageSize=ten", /pageSize must be a whole number/],
    ["pageSize=1&pageSize=2", /more than once/],
    ["pageToken=nonsense", /pageToken/],
    ["orderBy=score", /orderBy cannot be "score"/],
    ["orderBy=name up", /orderBy cannot be/],
    ["filter=weather", /cannot be read at "weather"/],
    ["filter=colour = red", /unknown field "colour"/],
    ["filter=type != x", /cannot compare type with !=/],
    ["filter=type = 'a' OR type = 'b'", /expected AND/],
    ["filter=type = a OR type = b", /cannot be read/],
    ["filter=type = 'a' AND", /expected AND and another condition/],
    ["filter=type = 'open", /cannot be read/],
    ["filter=type = a AND type = b", /names type twice/],
    ["filter=createdAfter > yesterday", /ISO 8601/],
  ])("refuses %s", async (query, cause) => {
    const { status, body } = await (await serve()).call("GET", `/agents?${query}`);
    expect([status, body.message]).toEqual([400, expect.stringMatching(cause)]);
  });
});

describe("GET /agents/{identifier}", () => {
  test("gives the entry with a validator that follows its content", async () => {
    const { call, add } = await serve({ entries: [weather("sky")] });
    const path = pathOf("urn:air:a.example:sky");
    const { body, headers } = await call("GET", path);
    expect([body.displayName, body.score, body.source]).toEqual(["sky", undefined, undefined]);
    const held = { "if-none-match": `"other", W/${headers.get("etag")}` };
    const again = await call("GET", path, undefined, held);
    expect([again.status, again.text, again.headers.get("etag")]).toEqual([304, "", headers.get("etag")]);
    await add(weather("sky", { tags: ["new"] }));
    expect((await call("GET", path, undefined, held)).body.tags).toEqual(["new"]);
  });

  test("decodes the identifier once, and tells malformed from unknown", async () => {
    const { call } = await serve({ entries: [weather("a%41b")] });
    expect((await call("GET", pathOf("urn:air:a.example:a%41b"))).body.identifier).toBe("urn:air:a.example:a%41b");
    const codeAt = async (path: string) => (await call("GET", path)).body.errorCode;
    expect(await codeAt(pathOf("urn:air:a.example:aAb"))).toBe("NOT_FOUND");
    expect(await codeAt(`${pathOf("urn:air:a.example:a%41b")}/data`)).toBe("NOT_FOUND");
    expect([await codeAt("/agents/sky"), await codeAt("/agents/%E0%A4%A")]).toEqual(many(2, () => "INVALID_ARGUMENT"));
  });

  test("gives the latest version, the one named, or the latest in a range", async () => {
    const { call } = await serve({
      entries: ["1.9.0", "2.0.0", "1.10.0"].map((version) => weather("lib", { version })),
    });
    const versionFor = async (query: string) =>
      (await call("GET", pathOf("urn:air:a.example:lib") + query)).body.version;
    const asked = ["", "?version=1.9.0", "?version=^1", "?version=3"];
    expect(await Promise.all(asked.map(versionFor))).toEqual(["2.0.0", "1.9.0", "1.10.0", undefined]);
    expect((await call("GET", "/agents")).body.total).toBe(3);
  });
});
