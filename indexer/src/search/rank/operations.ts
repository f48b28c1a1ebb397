import type { IndexedEntry, Operation } from "#protocol/entry";
import { analyseOperation } from "../../text/entry-terms.js";
import { CUTOFF, impactOf } from "./formula.js";
import type { Plan } from "./plan.js";

/** For each term, the operations that have it: a position, then an impact, in turn. */
export type OperationIndex = Map<string, number[]>;

/** An operation that matches far less than the best one is not worth a caller's prompt. */
const LEAST_SHARE_OF_BEST = 0.25;

export function indexOperations({ ardex: { operations = [] } }: IndexedEntry): OperationIndex {
  const analyses = operations.map(analyseOperation);
  const average = analyses.reduce((sum, { length }) => sum + length, 1) / analyses.length;
  const index: OperationIndex = new Map();
  for (const [position, { strengths, length }] of analyses.entries()) {
    for (const [term, strength] of strengths) {
      const impact = impactOf(strength, length / average);
      if (!index.get(term)?.push(position, impact)) index.set(term, [position, impact]);
    }
  }
  return index;
}

/** A copy of the entry with its best operations first, and how many of them match. */
export function withBestOperationsFirst(
  entry: IndexedEntry,
  index: OperationIndex,
  plan: Plan,
): { entry: IndexedEntry; matchingOperations: number } {
  const { operations } = entry.ardex;
  if (!operations?.length) return { entry, matchingOperations: 0 };
  const matches = new Float64Array(operations.length);
  for (const clause of plan) {
    for (const { variants } of clause) {
      for (const { term, worth } of variants) {
        const holders = index.get(term);
        if (!holders) continue;
        // A word that every operation has says little about which to call.
        const rarity = 1 - Math.log(holders.length / 2) / Math.log(4 * operations.length);
        for (let at = 0; at < holders.length; at += 2) {
          const position = holders[at] as number;
          matches[position] = (matches[position] as number) + worth * rarity * (holders[at + 1] as number);
        }
      }
    }
  }
  const order = [...operations.keys()].sort((one, other) => (matches[other] as number) - (matches[one] as number));
  const least = Math.max(CUTOFF / 2, LEAST_SHARE_OF_BEST * (matches[order[0] as number] as number));
  return {
    entry: { ...entry, ardex: { ...entry.ardex, operations: order.map((at) => operations[at] as Operation) } },
    matchingOperations: matches.filter((match) => match >= least).length,
  };
}
