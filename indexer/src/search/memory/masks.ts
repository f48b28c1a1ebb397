import { InputError } from "#protocol/errors";
import { quote } from "#protocol/text";
import { type Condition, holdsFor, isWithin } from "../../filter/conditions.js";
import { BRANCHES, unindexedBranch } from "../../filter/facts.js";
import { storedValue } from "../stored/tokens.js";
import { Bitset } from "./bitset.js";
import type { Bodies } from "./bodies.js";
import type { Rows } from "./rows.js";
import { MEGABYTE, SizedCache } from "./sized-cache.js";
import type { Column, Values } from "./values.js";

interface SlotSet {
  has(slot: number): boolean;
}

/** How many entries one call may parse for the sake of a path that is not indexed. */
const MOST_ENTRIES_READ = 50_000;

class Mask {
  readonly holding = new Bitset();
  /** For a path that is not indexed: the slots whose entries have been read. */
  readonly tested = new Bitset();
  /** The slots before this one are settled. */
  through = 0;
  reading?: symbol;
  pairsRead = 0;

  get bytes(): number {
    return 1000 + this.holding.bytes + this.tested.bytes;
  }
}

/** Counts the entries parsed for an unindexed path, and refuses the call before it holds up other searches. */
export function readingBudget(path: string): () => void {
  let left = MOST_ENTRIES_READ;
  return (): void => {
    if (left-- > 0) return;
    throw new InputError(
      `${quote(path)} is not indexed, and over ${MOST_ENTRIES_READ} entries would have to be read: narrow the query with text or another filter`,
    );
  };
}

/** The slots for which a condition holds, as cached bitsets that are extended as rows arrive. */
export class Masks {
  readonly #masks = new SizedCache<Mask>(32 * MEGABYTE);
  readonly #rows: Rows;
  readonly #values: Values;
  readonly #bodies: Bodies;

  constructor(rows: Rows, values: Values, bodies: Bodies) {
    this.#rows = rows;
    this.#values = values;
    this.#bodies = bodies;
  }

  of(condition: Condition): SlotSet {
    const mask = this.#masks.obtain(condition.key, () => new Mask());
    const branch = unindexedBranch(condition.path);
    if (branch) return this.#tester(condition, mask, this.ofBranch(branch));
    if (mask.through < this.#rows.size) this.#masks.update(condition.key, () => this.#extend(mask, condition));
    return mask.holding;
  }

  ofBranch(branch: string): SlotSet {
    return this.of({ path: BRANCHES, key: branch, texts: new Set([branch]), bounds: [], tests: [] });
  }

  #extend(mask: Mask, condition: Condition): void {
    for (const text of condition.texts) {
      const { items, size } = this.#values.holders(condition.path, storedValue(text));
      for (let at = size - 1; at >= 0 && (items[at] as number) >= mask.through; at--)
        mask.holding.add(items[at] as number);
    }
    if (condition.bounds.length + condition.tests.length > 0)
      scan(mask, condition, this.#values.column(condition.path));
    mask.through = this.#rows.size;
  }

  #tester(condition: Condition, mask: Mask, candidates: SlotSet): SlotSet {
    const spend = readingBudget(condition.path);
    return {
      has: (slot: number): boolean => {
        if (!candidates.has(slot)) return false;
        if (mask.tested.has(slot)) return mask.holding.has(slot);
        spend();
        const holds = holdsFor(condition, this.#bodies.read(slot));
        this.#masks.update(condition.key, () => {
          mask.tested.add(slot);
          if (holds) mask.holding.add(slot);
        });
        return holds;
      },
    };
  }
}

function scan(mask: Mask, { bounds, tests }: Condition, column: Column): void {
  const { slots, codes, values } = column;
  const ranges = bounds.map((range) => ({ range, magnitudes: column.magnitudes(range.scale) }));
  const passes = (code: number): boolean =>
    ranges.some(({ range, magnitudes }) => isWithin(range, magnitudes[code] as number)) ||
    tests.some((test) => test(values[code] as string));
  let [lastCode, holds] = [-1, false];
  for (let at = mask.reading === column.reading ? mask.pairsRead : 0; at < slots.size; at++) {
    const code = codes.items[at] as number;
    if (code !== lastCode) holds = passes(code);
    lastCode = code;
    if (holds) mask.holding.add(slots.items[at] as number);
  }
  mask.reading = column.reading;
  mask.pairsRead = slots.size;
}
