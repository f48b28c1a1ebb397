import type { Facet, FacetRequest } from "#protocol/api";
import { unindexedBranch, valuesAt } from "../filter/facts.js";
import { readingBudget } from "./memory/masks.js";
import type { Mirror } from "./memory/mirror.js";
import { isDigest, storedValue } from "./stored/tokens.js";

/** Values as they are stored, with their counts side by side. */
interface Tally {
  values: string[];
  counts: ArrayLike<number>;
}

/** Reading this many entries is quicker than loading a path's values for a large index. */
const FEW_ENTRIES = 100;

export function facetOf(
  mirror: Mirror,
  slots: Int32Array,
  path: string,
  { limit = 20, minCount = 1 }: FacetRequest,
): Facet {
  const readsEntries = unindexedBranch(path) || (slots.length <= FEW_ENTRIES && !mirror.values.hasColumn(path));
  const { values, counts } = readsEntries ? tallyEntries(mirror, slots, path) : tallyColumn(mirror, slots, path);
  const order = (one: number, other: number): number =>
    (counts[other] as number) - (counts[one] as number) ||
    ((values[one] as string) < (values[other] as string) ? -1 : 1);
  const best: number[] = [];
  let last: number | undefined;
  let otherCount = 0;
  for (let code = 0; code < values.length; code++) {
    if ((counts[code] as number) < Math.max(1, minCount)) continue;
    otherCount += counts[code] as number;
    if ((last !== undefined && order(code, last) > 0) || best.push(code) <= 2 * limit) continue;
    best.sort(order).length = limit;
    last = best.at(-1);
  }
  const buckets = best
    .sort(order)
    .slice(0, limit)
    .map((code) => ({ value: wholeValue(mirror, path, values[code] as string), count: counts[code] as number }));
  for (const { count } of buckets) otherCount -= count;
  return otherCount > 0 ? { buckets, otherCount } : { buckets };
}

function tallyColumn({ values, rows }: Mirror, slots: Int32Array, path: string): Tally {
  const column = values.column(path);
  const counted = new Uint8Array(rows.size);
  for (const slot of slots) counted[slot] = 1;
  const counts = new Int32Array(column.values.length);
  for (let at = 0; at < column.slots.size; at++) {
    const code = column.codes.items[at] as number;
    counts[code] = (counts[code] as number) + (counted[column.slots.items[at] as number] as number);
  }
  return { values: column.values, counts };
}

function tallyEntries({ bodies, masks }: Mirror, slots: Int32Array, path: string): Tally {
  const branch = unindexedBranch(path);
  const candidates = branch ? masks.ofBranch(branch) : undefined;
  const spend = readingBudget(path);
  const counts = new Map<string, number>();
  for (const slot of slots) {
    if (candidates && !candidates.has(slot)) continue;
    spend();
    for (const value of valuesAt(bodies.read(slot), path)) {
      const stored = branch ? value : storedValue(value);
      counts.set(stored, (counts.get(stored) ?? 0) + 1);
    }
  }
  return { values: [...counts.keys()], counts: [...counts.values()] };
}

/** A long value is stored as its digest, and is read back from an entry that has it. */
function wholeValue({ values, bodies, rows }: Mirror, path: string, stored: string): string {
  if (!isDigest(stored) || unindexedBranch(path)) return stored;
  const { items, size } = values.holders(path, stored);
  const holder = items.subarray(0, size).find((slot) => rows.live[slot] === 1) as number;
  return valuesAt(bodies.read(holder), path).find((value) => storedValue(value) === stored) ?? stored;
}
