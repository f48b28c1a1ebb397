import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Entry } from "#protocol/entry";

export interface LabelledSet {
  name: string;
  catalog: string;
  entries: Entry[];
  queries: { text: string; relevant: string[] }[];
}

const ENTRIES_A_PUBLISHER = 20;

function readLines<Line>(file: string): Line[] {
  return readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function readLabelledSets(folder: string): LabelledSet[] {
  const root = join(folder, "relevance");
  return readdirSync(root)
    .filter((name) => existsSync(join(root, name, "queries.jsonl")))
    .map((name) => {
      const catalog = join(root, name, "catalog.json");
      const { entries } = JSON.parse(readFileSync(catalog, "utf8"));
      return { name, catalog, entries, queries: readLines(join(root, name, "queries.jsonl")) };
    });
}

/** Any number of entries, the same each time. Each is a real one, tool list included, with words from another. */
export function* growCorpus(folder: string, size: number): Generator<Entry> {
  const real = readLines<Entry>(join(folder, "corpus", "entries.jsonl"));
  const publishers = Math.ceil(size / ENTRIES_A_PUBLISHER);
  for (let number = 0; number < size; number++) {
    const entry = real[(number * 7919) % real.length] as Entry;
    const donor = real[(number + Math.floor(number / real.length) * 101) % real.length] as Entry;
    const day = new Date(Date.UTC(2026, 0, 1 + (number % 360))).toISOString();
    yield {
      ...entry,
      identifier: `urn:air:site${number % publishers}.example:entry${number}`,
      description: `${entry.description?.slice(0, 500) ?? ""} ${donor.description?.split(" ", 10).join(" ") ?? ""}`,
      updatedAt: day,
    };
  }
}
