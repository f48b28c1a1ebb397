import { MOST_STRENGTH } from "../../text/entry-terms.js";
import { lengthOfCode, type Rows } from "../memory/rows.js";
import { STRENGTH_BITS } from "../memory/terms.js";
import { averageLength, clauseFactor, impactOf, mixOf } from "./formula.js";
import type { Plan, Planned } from "./plan.js";

/** The best matches among all rows, which scale the clauses. */
export interface Tops {
  whole: number;
  clauses: number[];
}

/** Sums are whole numbers, in these parts of a match, so the inner loop needs no branch. */
const UNIT = 2 ** 18;
const IMPACT_BITS = 10;
/** Above any one term's points, so that a new word's floor hides what the last word left behind. */
const WORD_STEP = 2 ** 20;
const LAST_FLOOR = 2 ** 31 - 3 * WORD_STEP;

/** Scores a plan term at a time. Its arrays are reused, so what it found is good until the next `score`. */
export class Scorer {
  /** By slot; zero where nothing matched. */
  matches: Float32Array = new Float32Array(0);
  /** The first `count` are the slots that matched. */
  slots: Int32Array = new Int32Array(0);
  count = 0;
  /** Two a slot: the clause's sum so far, and the floor plus the current word's best variant. */
  #cells: Int32Array = new Int32Array(0);
  #wholes: Int32Array = new Int32Array(0);
  #touched: Int32Array = new Int32Array(0);
  #floor = 0;
  readonly #impacts = new Int32Array(256 << STRENGTH_BITS);
  #impactsAverage = 0;

  score(plan: Plan, rows: Rows): Tops {
    this.#reset(rows);
    const clauses = plan.map((clause) => {
      let touched = 0;
      for (const word of clause) touched = this.#addWord(word, rows.lengthCodes, touched);
      return this.#closeClause(touched);
    });
    return { whole: this.#mix(Math.max(0, ...clauses)), clauses };
  }

  add(slot: number, match: number): void {
    if (this.matches[slot] === 0) this.slots[this.count++] = slot;
    this.matches[slot] = (this.matches[slot] as number) + match;
  }

  #reset(rows: Rows): void {
    const capacity = rows.ids.length + 1;
    if (this.matches.length === capacity) this.matches.fill(0, 0, rows.size);
    else {
      this.matches = new Float32Array(capacity);
      this.slots = new Int32Array(capacity);
      this.#cells = new Int32Array(2 * capacity);
      this.#wholes = new Int32Array(capacity);
      this.#touched = new Int32Array(capacity);
    }
    this.count = 0;
    const average = averageLength(rows);
    if (average === this.#impactsAverage) return;
    this.#impactsAverage = average;
    for (let code = 0; code < 256; code++) {
      const relativeLength = lengthOfCode(code) / average;
      for (let strength = 1; strength <= MOST_STRENGTH; strength++) {
        this.#impacts[(code << STRENGTH_BITS) | strength] = impactOf(strength, relativeLength) * 2 ** IMPACT_BITS;
      }
    }
  }

  /** A word earns its best variant plus half of the others: half of each, and half of every rise in the best. */
  #addWord({ variants }: Planned, lengthCodes: Uint8Array, touchedBefore: number): number {
    if (this.#floor > LAST_FLOOR) {
      for (let at = 1; at < this.#cells.length; at += 2) this.#cells[at] = 0;
      this.#floor = 0;
    }
    this.#floor += WORD_STEP;
    const [cells, touched, impacts, floor] = [this.#cells, this.#touched, this.#impacts, this.#floor | 0];
    let count = touchedBefore | 0;
    for (const { worth, postings } of variants) {
      const half = Math.round((worth * UNIT) / 2) | 0;
      const { items, size } = postings;
      for (let at = 0; at < size; at++) {
        const posting = items[at] as number;
        const slot = posting >> STRENGTH_BITS;
        const impact = impacts[((lengthCodes[slot] as number) << STRENGTH_BITS) | (posting & MOST_STRENGTH)] as number;
        const points = (Math.imul(half, impact) >> IMPACT_BITS) + 1;
        const sum = cells[2 * slot] as number;
        const above = ((cells[2 * slot + 1] as number) - floor) | 0;
        const best = above & ~(above >> 31);
        const rise = (points - best) & ~((points - best) >> 31);
        cells[2 * slot] = sum + points + rise;
        cells[2 * slot + 1] = floor + best + rise;
        touched[count] = slot;
        count = (count + ((sum - 1) >>> 31)) | 0;
      }
    }
    return count;
  }

  #closeClause(touchedCount: number): number {
    const [cells, touched, wholes] = [this.#cells, this.#touched, this.#wholes];
    const { matches, slots } = this;
    let top = 0;
    for (let at = 0; at < touchedCount; at++) {
      const sum = cells[2 * (touched[at] as number)] as number;
      if (sum > top) top = sum;
    }
    const factor = clauseFactor(top / UNIT) / UNIT;
    let count = this.count | 0;
    for (let at = 0; at < touchedCount; at++) {
      const slot = touched[at] as number;
      const sum = cells[2 * slot] as number;
      const whole = wholes[slot] as number;
      cells[2 * slot] = 0;
      wholes[slot] = whole + sum;
      if (sum * factor > (matches[slot] as number)) matches[slot] = sum * factor;
      slots[count] = slot;
      count = (count + ((whole - 1) >>> 31)) | 0;
    }
    this.count = count;
    return top / UNIT;
  }

  #mix(strongestClauseTop: number): number {
    const { matches, slots, count } = this;
    const wholes = this.#wholes;
    let top = 0;
    for (let at = 0; at < count; at++) {
      const whole = wholes[slots[at] as number] as number;
      if (whole > top) top = whole;
    }
    const mix = mixOf(top / UNIT, strongestClauseTop);
    const [wholeShare, clauseShare] = [mix.whole / UNIT, mix.clause];
    for (let at = 0; at < count; at++) {
      const slot = slots[at] as number;
      matches[slot] = wholeShare * (wholes[slot] as number) + clauseShare * (matches[slot] as number);
      wholes[slot] = 0;
    }
    return top / UNIT;
  }
}
