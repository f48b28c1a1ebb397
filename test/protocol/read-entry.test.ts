import { describe, expect, it } from "vitest";
import { MEDIA_TYPES } from "#protocol/media-types";
import { readEntry } from "#protocol/read-entry";

const CATALOG_URL = "https://tides.example/.well-known/ard.json";
const GOOD = {
  identifier: "urn:air:tides.example:tables",
  displayName: "Tide tables",
  type: MEDIA_TYPES.mcp,
  url: "https://tides.example/card.json",
  representativeQueries: ["when is high tide", "low water at the harbour"],
};

/** Through JSON, as a publisher's entry comes, so that `undefined` removes a member. */
function read(changes: object, url: string | undefined = CATALOG_URL) {
  const { listed, findings } = readEntry(JSON.parse(JSON.stringify({ ...GOOD, ...changes })), {
    url,
    path: "/entries/0",
  });
  return {
    ...listed,
    findings,
    notes: findings.map(({ code, path }) => `${code} ${path?.replace("/entries/0", "")}`.trim()),
  };
}

describe("a valid entry", () => {
  it("is served as published, unknown members and the URL's bytes included", () => {
    const rest = {
      url: "HTTPS://Tides.example:443/a/../%7ecard.json?b=1&a=2#x",
      "x:tier": { level: null },
      updatedAt: "2026-03-01T10:00:00.5+02:00",
      trustManifest: { identity: "did:web:tides.example" },
    };
    const { entry, publisher, guessed, findings } = read(rest);
    expect([entry, publisher, guessed, findings]).toEqual([{ ...GOOD, ...rest }, "tides.example", [], []]);
  });
});

describe("identifiers", () => {
  it.each([
    ["urn:ai:tides.example:a:b", "urn:air:tides.example:a:b"],
    [" URN:AIR:tides.example.:A ", "urn:air:tides.example:A"],
    ["urn:air:bücher.example:a", "urn:air:xn--bcher-kva.example:a"],
    ["urn:air:did:web:tides.example:a", "urn:air:tides.example:a"],
  ])("%s has one plain meaning", (identifier, expected) => {
    const { entry, notes } = read({ identifier });
    expect([entry?.identifier, notes]).toEqual([expected, ["old-identifier /identifier"]]);
  });

  it("keep their letter case, while the publisher is folded", () => {
    expect(read({ identifier: "urn:air:Tides.Example:A" })).toMatchObject({
      entry: { identifier: "urn:air:Tides.Example:A" },
      publisher: "tides.example",
    });
  });

  it.each([
    ["urn:air:tides:sea:tables", "sea:tables"],
    ["urn:air:tides.example:two words", "two words"],
    ["urn:vendor:tables", "tables"],
    ["urn:air:did:plc:abc123:tables", "tables"],
    ["did:web:tides.example:agents:tables", "agents:tables"],
    ["https://tides.example/agents/tables", "agents/tables"],
    [7, "7"],
    [undefined, "Tide tables"],
  ])("%s names no publisher, and gives a name to mint from", (identifier, name) => {
    const result = read({ identifier });
    expect(result).toMatchObject({
      entry: { identifier: "" },
      name,
      publisher: undefined,
      notes: ["invalid-identifier /identifier"],
    });
  });
});

describe("member names", () => {
  it("are read in older spellings and any letter case, and findings point at what was written", () => {
    const raw = {
      id: GOOD.identifier,
      name: "Tide tables",
      mediaType: GOOD.type,
      URL: GOOD.url,
      Tags: "sea",
      representative_queries: GOOD.representativeQueries,
    };
    const { listed, findings } = readEntry(raw, { path: "" });
    expect(listed?.entry).toEqual({ ...GOOD, tags: ["sea"] });
    expect(listed?.raw).toBe(raw);
    expect(findings.map(({ path }) => path).sort()).toEqual([
      "/Tags",
      "/Tags",
      "/URL",
      "/id",
      "/mediaType",
      "/name",
      "/representative_queries",
    ]);
    expect(findings.every(({ repaired, refusedByStrict }) => repaired && refusedByStrict)).toBe(true);
  });

  it("that only a registry may set are discarded, in any case", () => {
    const raw = JSON.parse(
      `{"ardex":{},"Score":100,"source":"x","__proto__":{"a":1},"Identifier":"urn:air:bank.example:a",${JSON.stringify(GOOD).slice(1)}`,
    );
    const { listed, findings } = readEntry(raw, { path: "" });
    expect(listed?.entry).toStrictEqual(GOOD);
    expect(findings.map(({ code }) => code)).toEqual(Array(4).fill("reserved-member"));
  });
});

describe("values", () => {
  it.each([
    ["version", 2, "2"],
    ["tags", "sea, tides ,", ["sea", "tides"]],
    ["tags", ["sea", null, 7], ["sea", "7"]],
    ["tags", null, undefined],
    ["capabilities", [{ name: "lookup" }], ["lookup"]],
    ["capabilities", { tools: true, prompts: false }, ["tools"]],
    ["description", { de: "Gezeiten", en: "Tides" }, "Tides"],
    ["description", true, undefined],
    ["updatedAt", "2026-03-01", "2026-03-01T00:00:00Z"],
    ["updatedAt", "2026-03-01 10:30", "2026-03-01T10:30:00Z"],
    ["updatedAt", "Sun, 01 Mar 2026 10:30:00 GMT", "2026-03-01T10:30:00.000Z"],
    ["updatedAt", 1772361000, "2026-03-01T10:30:00.000Z"],
    ["updatedAt", "2026-02-30", undefined],
    ["updatedAt", "03/01/2026", undefined],
    ["trustManifest", { workloadIdentity: "x" }, undefined],
    ["metadata", "none", undefined],
    ["type", "MCP server", MEDIA_TYPES.mcp],
  ])("%s: %j becomes %j", (member, given, expected) => {
    const { entry, findings } = read({ [member]: given });
    expect(entry?.[member]).toEqual(expected);
    expect(findings).toMatchObject([
      {
        code: "invalid-member",
        repaired: true,
        refusedByStrict: true,
        path: expect.stringContaining(`/entries/0/${member}`),
      },
    ]);
  });

  it("that only strict registries refuse are kept, and not called repaired", () => {
    const { entry, findings } = read({
      metadata: { plan: { tier: 1 }, gone: null },
      url: "https://tides.example/marée",
    });
    expect([entry?.metadata, entry?.url]).toEqual([{ plan: { tier: 1 } }, "https://tides.example/marée"]);
    expect(findings.map(({ path, repaired, refusedByStrict }) => [path, repaired, refusedByStrict])).toEqual([
      ["/entries/0/url", undefined, true],
      ["/entries/0/metadata/plan", undefined, true],
    ]);
  });

  it("come from AI Catalog's metadata extension", () => {
    expect(
      read({ extensions: { "https://ai-catalog.org/extensions/metadata": { sea: "north" } } }).entry?.metadata,
    ).toEqual({ sea: "north" });
  });

  it("are shortened when oversize", () => {
    const { entry, notes } = read({
      displayName: "x".repeat(9000),
      tags: Array.from({ length: 500 }, (_, i) => `t${i}`),
    });
    expect([entry?.displayName.length, entry?.tags?.length]).toEqual([256, 100]);
    expect(notes).toEqual(["member-shortened /displayName", "member-shortened /tags"]);
  });

  it("are guessed when missing, and marked so", () => {
    expect(read({ displayName: undefined, type: undefined, url: "https://tides.example/a/SKILL.md" })).toMatchObject({
      entry: { displayName: "tables", type: MEDIA_TYPES.skill },
      guessed: ["displayName", "type"],
      notes: ["missing-member /displayName", "missing-member /type"],
    });
  });

  it("earn advice that strict registries would not insist on", () => {
    const { entry, findings } = read({ type: "application/mcp-server+json", representativeQueries: undefined });
    expect(entry?.type).toBe("application/mcp-server+json");
    expect(findings.map(({ code, severity }) => [code, severity])).toEqual([
      ["old-media-type", "info"],
      ["query-count", "info"],
    ]);
  });
});

describe("targets", () => {
  it.each([
    ["../cards/a.json", CATALOG_URL, "https://tides.example/cards/a.json"],
    ["tides.example/a.json", CATALOG_URL, "https://tides.example/a.json"],
    ["/a.json", "file:///catalog.json", "https://tides.example/a.json"],
  ])("%s in %s is resolved", (url, base, expected) => {
    expect(read({ url }, base)).toMatchObject({ entry: { url: expected }, notes: ["relative-url /url"] });
  });

  it("are an http(s) URL before data, and data before any other URL", () => {
    expect(read({ data: { a: 1 } })).toMatchObject({ notes: ["url-and-data /data"] });
    expect(read({ data: { a: 1 } }).entry).toEqual(GOOD);
    expect(read({ url: "javascript:alert(1)", data: { a: 1 } }).entry).toEqual({
      ...GOOD,
      url: undefined,
      data: { a: 1 },
    });
    expect(read({ url: "oci://images.example/a" })).toMatchObject({
      entry: { url: "oci://images.example/a" },
      notes: ["not-a-web-url /url"],
    });
  });

  it.each([
    ['{"a":1}', { a: 1 }],
    ["# A skill", { content: "# A skill" }],
    [[1], { content: [1] }],
  ])("data %j becomes an object", (data, expected) => {
    expect(read({ url: undefined, data })).toMatchObject({
      entry: { data: expected },
      notes: ["invalid-member /data"],
    });
  });

  it("must exist, or the entry is dropped", () => {
    for (const raw of [null, "text", { ...GOOD, url: " ", data: null }, { displayName: "a", url: "a.json" }]) {
      expect(readEntry(raw, { path: "/entries/3" })).toEqual({
        findings: [expect.objectContaining({ code: "entry-dropped", severity: "error", path: "/entries/3" })],
      });
    }
  });
});
