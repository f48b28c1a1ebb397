import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";

export interface EnglishStem {
  /** The share of English text that is this stem. */
  probability: number;
  /** Closest first. */
  related: { term: string; cosine: number }[];
}

let table: Map<string, string | EnglishStem> | undefined;

export function englishStem(term: string): EnglishStem | undefined {
  const line = loaded().get(term);
  if (typeof line !== "string") return line;
  const [, count, ...pairs] = line.split("\t");
  const related = pairs.map((pair) => ({ term: pair.slice(0, -3), cosine: Number(pair.slice(-2)) / 100 }));
  const stem = { probability: Number(count) / 1e7, related };
  loaded().set(term, stem);
  return stem;
}

/** Commonest first. */
export function englishTerms(): Iterable<string> {
  return loaded().keys();
}

/** Lines are parsed only when asked for, which keeps a one-off search quick. */
function loaded(): Map<string, string | EnglishStem> {
  if (!table) {
    const file = createRequire(import.meta.url).resolve("#root/indexer/data/related-words.tsv.gz");
    const lines = gunzipSync(readFileSync(file)).toString().split("\n");
    table = new Map(lines.map((line) => [line.slice(0, line.indexOf("\t")), line]));
  }
  return table;
}
