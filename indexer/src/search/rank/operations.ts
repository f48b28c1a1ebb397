import type { IndexedEntry, Operation } from "#protocol/entry";
import { type OperationTerms, termsOfOperation } from "../../text/entry-terms.js";
import { CUTOFF, impactOf } from "./formula.js";
import type { Plan } from "./plan.js";

/** What each term of a plan is worth. */
export type Worths = ReadonlyMap<string, number>;

/** An operation that matches far less than the best one is not worth a caller's prompt. */
const LEAST_SHARE_OF_BEST = 0.25;

export function worthsOf(plan: Plan): Worths {
  const worths = new Map<string, number>();
  for (const clause of plan) {
    for (const { variants } of clause) {
      for (const { term, worth } of variants) worths.set(term, Math.max(worth, worths.get(term) ?? 0));
    }
  }
  return worths;
}

export function termsOfOperations({ ardex: { operations = [] } }: IndexedEntry): OperationTerms[] {
  return operations.map(termsOfOperation);
}

/** A copy of the entry with its best operations first, and how many of them match. */
export function withBestOperationsFirst(
  entry: IndexedEntry,
  terms: OperationTerms[],
  worths: Worths,
): { entry: IndexedEntry; matchingOperations: number } {
  const { operations } = entry.ardex;
  if (!operations?.length) return { entry, matchingOperations: 0 };
  const matches = matchOperations(terms, worths);
  const order = [...operations.keys()].sort((one, other) => (matches[other] as number) - (matches[one] as number));
  const least = Math.max(CUTOFF / 2, LEAST_SHARE_OF_BEST * (matches[order[0] as number] as number));
  return {
    entry: { ...entry, ardex: { ...entry.ardex, operations: order.map((at) => operations[at] as Operation) } },
    matchingOperations: matches.filter((match) => match >= least).length,
  };
}

function matchOperations(operations: OperationTerms[], worths: Worths): number[] {
  const holders = new Map<string, number>();
  const found = operations.map(({ fields }) => {
    const strengths = new Map<string, number>();
    for (const { terms, weight } of fields) {
      for (const term of new Set(terms.filter((one) => worths.has(one))))
        strengths.set(term, (strengths.get(term) ?? 0) + weight);
    }
    for (const term of strengths.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
    return strengths;
  });
  const averageLength = operations.reduce((sum, { length }) => sum + length, 1) / operations.length;
  return operations.map(({ length }, at) => {
    let match = 0;
    for (const [term, strength] of found[at] ?? []) {
      // A word that every operation has says little about which to call.
      const rarity = 1 - Math.log(holders.get(term) ?? 1) / Math.log(4 * operations.length);
      match += (worths.get(term) ?? 0) * rarity * impactOf(strength, length / averageLength);
    }
    return match;
  });
}
