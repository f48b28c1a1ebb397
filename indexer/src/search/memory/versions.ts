import type { Database, Statement } from "better-sqlite3";
import { latestFirst } from "../../store/entries/versions.js";
import type { Rows } from "./rows.js";
import { MEGABYTE, SizedCache } from "./sized-cache.js";

interface Version {
  row: number;
  version: string;
  updatedAt: string;
}

/** The order of an identifier's versions, which matters only when a filter passes over the latest. */
export class Versions {
  readonly #orders = new SizedCache<{ slots: number[]; bytes: number }>(16 * MEGABYTE);
  readonly #rows: Rows;
  readonly #selectIdentifier: Statement<[number], string>;
  readonly #selectVersions: Statement<[string], Version>;

  constructor(db: Database, rows: Rows) {
    this.#rows = rows;
    this.#selectIdentifier = db.prepare<[number], string>("SELECT identifier FROM entries WHERE id = ?").pluck();
    this.#selectVersions = db.prepare(
      `SELECT id AS row, coalesce(body ->> 'version', '') AS version, coalesce(body ->> 'updatedAt', '') AS updatedAt
       FROM entries WHERE identifier = ? AND served`,
    );
  }

  /** The slots of an identifier's versions, the latest first. */
  of(identifier: string): number[] {
    return this.#orders.obtain(identifier, () => {
      const versions = latestFirst(this.#selectVersions.all(identifier), (version) => version);
      const slots = this.#rows.slotsOf(versions.map(({ row }) => row));
      return { slots, bytes: 200 + 8 * slots.length };
    }).slots;
  }

  around(slot: number): number[] {
    return this.of(this.#selectIdentifier.get(this.#rows.ids[slot] as number) as string);
  }

  clear(): void {
    this.#orders.clear();
  }
}
