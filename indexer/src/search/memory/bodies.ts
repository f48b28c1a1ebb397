import type { Database, Statement } from "better-sqlite3";
import type { IndexedEntry } from "#protocol/entry";
import type { OperationTerms } from "../../text/entry-terms.js";
import { termsOfOperations } from "../rank/operations.js";
import type { Rows } from "./rows.js";
import { MEGABYTE, SizedCache } from "./sized-cache.js";

interface Body {
  entry: IndexedEntry;
  operations: OperationTerms[];
  bytes: number;
}

/** What an entry's objects and its operations' terms take, for each character of its JSON. */
const BYTES_A_CHARACTER = 4;

/** Entries by slot. A served row never changes, so a cached one is never stale. */
export class Bodies {
  readonly #results = new SizedCache<Body, number>(64 * MEGABYTE);
  readonly #rows: Rows;
  readonly #select: Statement<[number], string>;

  constructor(db: Database, rows: Rows) {
    this.#rows = rows;
    this.#select = db.prepare<[number], string>("SELECT body FROM entries WHERE id = ?").pluck();
  }

  /** For scans, which would only flush the cache. */
  read(slot: number): IndexedEntry {
    return JSON.parse(this.#text(slot));
  }

  forResult(slot: number): Body {
    return this.#results.obtain(slot, () => {
      const text = this.#text(slot);
      const entry: IndexedEntry = JSON.parse(text);
      return { entry, operations: termsOfOperations(entry), bytes: BYTES_A_CHARACTER * text.length };
    });
  }

  #text(slot: number): string {
    return this.#select.get(this.#rows.ids[slot] as number) as string;
  }
}
