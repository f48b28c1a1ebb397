import type { Rows } from "../memory/rows.js";
import type { Allows } from "../selection.js";
import { resemblance, SKETCH_SIZE } from "../stored/sketch.js";
import { CUTOFF, EXACT_IDENTIFIER, EXACT_NAME } from "./formula.js";
import type { Scorer } from "./scorer.js";

export interface Ranked {
  slot: number;
  match: number;
  /** How many near-copies from the same site are above it. */
  copiesAbove: number;
}

interface Original {
  slot: number;
  wording: number;
  copies: number;
}

const COPY_RESEMBLANCE = 0.7;
/** Entries that the query itself tells apart are not copies, however alike their descriptions. */
const COPY_MATCH_RATIO = 0.8;
const ORIGINALS_COMPARED = 50;

/** The best `wanted` rows. A row's place depends only on the rows above it, so every page is cut from the same list. */
export function topRanked(scorer: Scorer, rows: Rows, allows: Allows, wanted: number): Ranked[] {
  for (let depth = wanted + 8; ; depth *= 8) {
    const best = bestSlots(scorer, rows, allows, depth);
    const ranked = withCopiesMovedDown(best, scorer.matches, rows);
    // A row not yet looked at could still beat a copy that fell below the last one that was.
    const unseen = best.length < depth ? 0 : (scorer.matches[best.at(-1) as number] as number);
    const settled = ranked.filter(({ match }) => match >= unseen);
    if (settled.length >= wanted || best.length < depth) return settled.slice(0, wanted);
  }
}

function bestSlots(
  { matches, slots, count }: Scorer,
  { authorities, ties }: Rows,
  allows: Allows,
  depth: number,
): number[] {
  const order = (one: number, other: number): number =>
    (matches[other] as number) - (matches[one] as number) ||
    (authorities[one] as number) - (authorities[other] as number) ||
    (ties[one] as number) - (ties[other] as number);
  const best: number[] = [];
  let least = CUTOFF;
  let last = -1;
  for (let at = 0; at < count; at++) {
    const slot = slots[at] as number;
    const match = matches[slot] as number;
    if (match < least || (match === least && order(slot, last) > 0) || !allows(slot)) continue;
    if (best.push(slot) < 2 * depth) continue;
    best.sort(order).length = depth;
    last = best[depth - 1] as number;
    least = matches[last] as number;
  }
  return best.sort(order).slice(0, depth);
}

function withCopiesMovedDown(best: number[], matches: Float32Array, { sites, sketches }: Rows): Ranked[] {
  const originalsOfSite = new Map<number, Original[]>();
  const ranked = best.map((slot): Ranked => {
    const match = matches[slot] as number;
    const wording = match % EXACT_NAME;
    const originals = originalsOfSite.get(sites[slot] as number) ?? [];
    const original = originals.find(
      (other) =>
        wording >= COPY_MATCH_RATIO * other.wording &&
        resemblance(sketches, slot * SKETCH_SIZE, other.slot * SKETCH_SIZE) >= COPY_RESEMBLANCE,
    );
    if (!original || match >= EXACT_IDENTIFIER) {
      if (originals.push({ slot, wording, copies: 0 }) > ORIGINALS_COMPARED) originals.shift();
      originalsOfSite.set(sites[slot] as number, originals);
      return { slot, match, copiesAbove: 0 };
    }
    const copiesAbove = ++original.copies;
    return { slot, match: copiesAbove === 1 ? match : Math.max(CUTOFF, wording / copiesAbove), copiesAbove };
  });
  return ranked.sort((one, other) => other.match - one.match);
}
