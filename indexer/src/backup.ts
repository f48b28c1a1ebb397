import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { InputError } from "#protocol/errors";
import { branchLog } from "./store/log/changes.js";
import { createSqliteEngine } from "./store/sqlite-engine.js";
import { explainSqliteError } from "./store/sqlite-errors.js";

/** A copy made in several steps starts over whenever another process writes, so on a busy index it would never end. */
const ALL_PAGES = 0x7fffffff;

/** Copies one moment of the index while others go on reading and writing. `target` appears whole or not at all. */
export async function backUp(db: Database, target: string): Promise<void> {
  if (existsSync(target)) throw new InputError(`${target} already exists. A backup never replaces a file`);
  if (!existsSync(dirname(target))) throw new InputError(`${target} cannot be made, because its folder does not exist`);
  const partial = `${target}.${randomUUID()}.partial`;
  try {
    await db.backup(partial, { progress: () => ALL_PAGES });
    const copy = createSqliteEngine(new Sqlite(partial));
    await copy.run("write", branchLog()).finally(copy.close);
    await rename(partial, target);
  } catch (error) {
    throw explainSqliteError(error, target);
  } finally {
    await rm(partial, { force: true });
  }
}
