import type { Database } from "better-sqlite3";
import { RECORD_TABLES } from "./001-record.js";
import { SEARCH_TABLES } from "./002-search.js";
import { VECTOR_TABLES } from "./003-vectors.js";

/** Only ever appended to. A file's `user_version` is the number of these that it has had. */
const MIGRATIONS = [RECORD_TABLES, SEARCH_TABLES, VECTOR_TABLES];

export const FORMAT: number = MIGRATIONS.length;
/** "ARDX", in the file's header. */
export const APPLICATION_ID = 0x41524458;

export function formatOf(db: Database): number {
  return db.pragma("user_version", { simple: true }) as number;
}

/** All the missing steps commit together. A current file is only read. */
export function migrate(db: Database): void {
  if (formatOf(db) >= FORMAT) return;
  db.transaction(() => {
    // Another process may have done it while this one waited for the lock.
    const format = formatOf(db);
    if (format >= FORMAT) return;
    for (const migration of MIGRATIONS.slice(format)) db.exec(migration);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${FORMAT}`);
  }).immediate();
}
