import type { Database, Statement } from "better-sqlite3";
import type { Rows } from "./rows.js";

interface Group {
  owners: number[];
  weaker: number[];
}

/** Which listings describe the same resource. It holds only the keys that have both an owner and a weaker listing. */
export class Folds {
  readonly #groups = new Map<string, Group>();
  readonly #groupsOfSlot = new Map<number, Set<Group>>();
  readonly #rows: Rows;
  readonly #selectMembers: Statement<{ after: number }, [key: string, row: number, owns: number]>;

  constructor(db: Database, rows: Rows) {
    this.#rows = rows;
    this.#selectMembers = db
      .prepare<{ after: number }, [string, number, number]>(
        `SELECT fold.key, member.row, member.owns FROM search_folds fold
           CROSS JOIN search_fold_keys member ON member.key = fold.key WHERE fold.row > :after
         UNION ALL
         SELECT fold.key, entries.id, 1 FROM search_folds fold
           CROSS JOIN entries ON entries.identifier = fold.key WHERE fold.row > :after AND entries.served`,
      )
      .raw();
  }

  /** Takes in the groups that rows after this one have joined. */
  follow(after: number): void {
    for (const [key, row, owns] of this.#selectMembers.iterate({ after })) {
      const slot = this.#rows.slotOf(row);
      const group = this.#groups.get(key) ?? { owners: [], weaker: [] };
      const groups = this.#groupsOfSlot.get(slot) ?? new Set();
      if (!groups.has(group)) group[owns ? "owners" : "weaker"].push(slot);
      this.#groups.set(key, group);
      this.#groupsOfSlot.set(slot, groups.add(group));
    }
  }

  isFolded(slot: number, matches: (slot: number) => boolean): boolean {
    for (const { owners } of this.#groupsOfSlot.get(slot) ?? []) {
      if (owners.some((owner) => this.#outranks(owner, slot) && matches(owner))) return true;
    }
    return false;
  }

  foldedUnder(owner: number, matches: (slot: number) => boolean): number[] {
    const groups = [...(this.#groupsOfSlot.get(owner) ?? [])].filter(({ owners }) => owners.includes(owner));
    return groups.flatMap(({ weaker }) => weaker.filter((slot) => this.#outranks(owner, slot) && matches(slot)));
  }

  /** Two entries that claim each other's identifiers must not hide each other. */
  #outranks(owner: number, slot: number): boolean {
    return (this.#rows.authorities[owner] as number) < (this.#rows.authorities[slot] as number);
  }
}
