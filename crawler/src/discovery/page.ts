import { createRequire } from "node:module";
import type { Finding } from "#protocol/finding";
import { asObjects, firstText, isObject, type JsonObject } from "#protocol/json";
import type { Limits } from "#protocol/limits";
import type { ListedEntry } from "#protocol/listing";
import { readManifest } from "#protocol/manifest";
import { parseJson } from "#protocol/parse-json";
import { quote } from "#protocol/text";
import { webUrl } from "../documents/requests.js";
import { crawlFinding } from "../findings.js";

export const CATALOG_RELATIONS = ["ard", "ai-catalog"];
export const MOST_HINTS = 20;
const MOST_PIECES = 1000;
const MENTIONS_ARD = /urn:air?:|agenticresourcediscovery\.org/i;
const CLOSERS = { "!--": /-->/g, script: /<\/script\s*>/gi, style: /<\/style\s*>/gi, tag: />/g };

export interface Page {
  links: string[];
  entries: ListedEntry[];
}

/** The head's links that may concern ARD and the JSON-LD blocks that do: all that is parsed or kept of a page. */
export function essenceOf(html: string): string {
  const opener = /<(!--|(?:script|style|link|base|body|\/head)(?=[\s/>]))/gi;
  const pieces: string[] = [];
  let base = "";
  let isInHead = true;
  for (let match = opener.exec(html); match && pieces.length < MOST_PIECES; match = opener.exec(html)) {
    const name = (match[1] ?? "").toLowerCase();
    const closer = name === "!--" || name === "script" || name === "style" ? CLOSERS[name] : CLOSERS.tag;
    closer.lastIndex = opener.lastIndex;
    if (!closer.test(html)) break;
    opener.lastIndex = closer.lastIndex;
    const piece = html.slice(match.index, closer.lastIndex);
    if (name === "body" || name === "/head") isInHead = false;
    else if (name === "base" && isInHead) base ||= piece;
    else if (name === "link" && isInHead && /\b(?:ard|ai-catalog)\b/i.test(piece)) pieces.push(piece);
    else if (name === "script" && /^[^>]*ld\+json/i.test(piece) && MENTIONS_ARD.test(piece)) pieces.push(piece);
  }
  return pieces.length > 0 ? `<html>${base}${pieces.join("")}` : "";
}

/** `isWhole` is false when a JSON-LD block is broken, so that the page cannot say what was withdrawn. */
export function readPage(
  essence: string,
  url: string,
  limits: Limits,
): Page & { findings: Finding[]; isWhole: boolean } {
  const findings: Finding[] = [];
  if (!essence) return { links: [], entries: [], findings, isWhole: true };
  // On first use, since few pages have anything to parse.
  const { load } = createRequire(import.meta.url)("cheerio/slim") as typeof import("cheerio/slim");
  const $ = load(essence);
  const base = webUrl($("base[href]").attr("href") ?? "", url) ?? url;
  const links = $(CATALOG_RELATIONS.map((relation) => `link[rel~="${relation}" i]`).join())
    .toArray()
    .sort((one, other) => Number($(other).is('[rel~="ard" i]')) - Number($(one).is('[rel~="ard" i]')))
    .flatMap((element) => {
      const href = $(element).attr("href") ?? "";
      const link = href.trim() ? webUrl(href, base) : undefined;
      if (!link)
        findings.push(crawlFinding("bad-hint", `A <link> to the catalog has the href ${quote(href)}.`, { url }));
      return link ?? [];
    });

  const blocks = $('script[type*="ld+json" i]')
    .toArray()
    .map((script) => parseJson($(script).text(), { url, maxDepth: limits.valueDepth }));
  const nodes = blocks.flatMap((block) => ("value" in block ? entryNodes(block.value) : []));
  const manifest = readManifest({ entries: nodes }, { url, limits });
  const broken = blocks.flatMap((block) => ("finding" in block ? [block.finding] : []));
  // Paths and lines count within a block, and would mislead as places in the page.
  for (const { path: _path, line: _line, ...finding } of [...broken, ...manifest.findings]) {
    findings.push({ ...finding, message: `In the page's JSON-LD: ${finding.message}` });
  }
  const entries = manifest.entries.map((listed) => ({ ...listed, path: "" }));
  return { links: links.slice(0, MOST_HINTS), entries, findings, isWhole: broken.length === 0 };
}

/** A node inherits the `@context` around it, which its namespaced members need once it stands alone. */
function entryNodes(value: unknown, outer?: unknown): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap((item) => entryNodes(item, outer));
  if (!isObject(value)) return [];
  const context = value["@context"] ?? outer;
  const inContext = (node: JsonObject): JsonObject =>
    typeof context === "object" ? { "@context": context, ...node } : node;
  if (Array.isArray(value.entries)) return asObjects(value.entries).map(inContext);
  if (value["@graph"]) return entryNodes(value["@graph"], context);
  const hasArdName = [value.identifier, value.id, value["@id"]].some((name) =>
    /^urn:air?:/i.test(firstText(name) ?? ""),
  );
  const isEntry =
    hasArdName || ("displayName" in value && [context].flat().some((name) => MENTIONS_ARD.test(firstText(name) ?? "")));
  return isEntry ? [inContext(value)] : [];
}
