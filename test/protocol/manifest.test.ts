import { describe, expect, it } from "vitest";
import { DEFAULT_LIMITS } from "#protocol/limits";
import { readManifest } from "#protocol/manifest";
import { MEDIA_TYPES } from "#protocol/media-types";

const entry = (name: string, rest: object = { url: `https://tides.example/${name}` }) => ({
  identifier: `urn:air:tides.example:${name}`,
  displayName: name,
  type: MEDIA_TYPES.mcp,
  representativeQueries: ["one", "two"],
  ...rest,
});
const inline = (name: string, ...entries: object[]) => entry(name, { type: MEDIA_TYPES.catalog, data: { entries } });

function read(value: unknown, limits = {}) {
  const manifest = readManifest(value, {
    url: "https://tides.example/ard.json",
    limits: { ...DEFAULT_LIMITS, ...limits },
  });
  return {
    ...manifest,
    paths: manifest.entries.map(({ path }) => path),
    codes: manifest.findings.map(({ code }) => code),
  };
}

describe("readManifest", () => {
  it("ignores the root's other members, and takes no entries as an answer", () => {
    expect(read({ specVersion: 7, host: null, collections: [], entries: [] })).toMatchObject({
      isCatalog: true,
      paths: [],
      codes: [],
    });
  });

  it("drops an entry without dropping the file", () => {
    expect(read({ entries: [entry("a"), entry("b", {}), 5, entry("c")] })).toMatchObject({
      paths: ["/entries/0", "/entries/3"],
      findings: [
        { code: "entry-dropped", path: "/entries/1" },
        { code: "entry-dropped", path: "/entries/2" },
      ],
    });
  });

  it.each([
    ["resources", { resources: [entry("a")] }, "/resources/0"],
    ["another letter case", { Entries: [entry("a")] }, "/Entries/0"],
    ["a map", { entries: { "a/b": entry("a") } }, "/entries/a~1b"],
    ["a bare list", [entry("a")], "/0"],
    ["a lone entry", entry("a"), ""],
  ])("reads entries given as %s", (_, value, path) => {
    expect(read(value)).toMatchObject({ isCatalog: true, paths: [path], codes: ["catalog-shape"] });
  });

  it("reads collections as nested catalogs", () => {
    const { entries } = read({ entries: [], collections: [{ displayName: "More", url: "/more.json" }] });
    expect(entries).toMatchObject([
      { name: "More", entry: { type: MEDIA_TYPES.catalog, url: "https://tides.example/more.json" } },
    ]);
  });

  it.each([
    [null],
    [[]],
    [{ entries: null }],
    [{ error: "not found" }],
    [{ resources: { sitemap: "https://tides.example/sitemap.xml" } }],
    [{ serverInfo: { name: "a" }, resources: [{ name: "docs", uri: "https://tides.example/docs" }] }],
    [[{ name: "tool", url: "https://tides.example/tool", inputSchema: {} }]],
  ])("does not take %j for a catalog", (value) => {
    expect(read(value)).toMatchObject({ isCatalog: false, paths: [], codes: ["not-a-catalog"] });
  });

  it("lists an inline catalog, then its entries", () => {
    const { entries } = read({ entries: [inline("outer", inline("inner", entry("a"))), entry("b")] });
    expect(entries.map(({ name, depth, path }) => [name, depth, path])).toEqual([
      ["outer", 0, "/entries/0"],
      ["inner", 1, "/entries/0/data/entries/0"],
      ["a", 2, "/entries/0/data/entries/0/data/entries/0"],
      ["b", 0, "/entries/1"],
    ]);
  });

  it("leaves alone other data that has entries", () => {
    expect(
      read({ entries: [entry("log", { type: MEDIA_TYPES.json, data: { entries: [{ url: "/a" }] } })] }).paths,
    ).toHaveLength(1);
  });

  it("stops at the nesting limit and at the entry limit", () => {
    const value = { entries: [inline("outer", inline("inner", entry("a"))), entry("b")] };
    const names = (limits: object) => read(value, limits).entries.map(({ name }) => name);
    expect([names({ catalogDepth: 1 }), read(value, { catalogDepth: 1 }).codes]).toEqual([
      ["outer", "inner", "b"],
      ["too-deep"],
    ]);
    expect([names({ entries: 2 }), read(value, { entries: 2 }).codes]).toEqual([["outer", "inner"], ["too-large"]]);
    expect(read(value, { entries: 4 }).codes).toEqual([]);
  });

  it("lists a bounded number of findings, and still the rare one at the end", () => {
    const untidy = Array.from({ length: 5000 }, (_, i) => entry(`e${i}`, { url: "/a", version: i }));
    const { entries, findings, codes } = read({ entries: [...untidy, entry("nowhere", {})] });
    expect([entries.length, findings.length]).toEqual([5000, 53]);
    expect(codes).toContain("entry-dropped");
    expect(findings.at(-1)?.message).toContain("4975 more");
  });
});
