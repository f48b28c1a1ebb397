import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { openDatabase } from "#indexer/database";
import { temporaryFolder } from "./support.js";

const contentsOf = (folder: string) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "hex")]);
const sqlite = (sql: string) => (file: string) => void new Sqlite(file).exec(sql).close();

describe("opening a database", () => {
  it.each([
    ["text", (file: string) => writeFileSync(file, "Dear diary,\n".repeat(500))],
    ["one byte", (file: string) => writeFileSync(file, "\n")],
    ["another program's SQLite", sqlite("CREATE TABLE entries (note TEXT)")],
    ["another program's SQLite in WAL mode", sqlite("PRAGMA journal_mode = WAL; CREATE TABLE notes (note TEXT)")],
    ["another program's empty SQLite", sqlite("PRAGMA user_version = 1")],
  ])("refuses %s and leaves it untouched", (_, make) => {
    const folder = temporaryFolder();
    make(join(folder, "file.db"));
    const before = contentsOf(folder);
    expect(() => openDatabase(join(folder, "file.db"))).toThrow(/file\.db is not an Ardex database/);
    expect(contentsOf(folder)).toEqual(before);
  });

  it("does not fold in the log that another program left when it crashed", () => {
    const [live, crashed] = [join(temporaryFolder(), "a.db"), join(temporaryFolder(), "a.db")];
    const other = new Sqlite(live).exec("PRAGMA journal_mode = WAL; CREATE TABLE notes (note TEXT)");
    for (const suffix of ["", "-wal"]) copyFileSync(live + suffix, crashed + suffix);
    expect(() => openDatabase(crashed)).toThrow(/not an Ardex database/);
    for (const suffix of ["", "-wal"]) expect(readFileSync(crashed + suffix)).toEqual(readFileSync(live + suffix));
    other.close();
  });

  it("refuses a newer format and leaves it untouched", () => {
    const folder = temporaryFolder();
    openDatabase(join(folder, "file.db")).exec("PRAGMA user_version = 999").close();
    const before = contentsOf(folder);
    expect(() => openDatabase(join(folder, "file.db"))).toThrow(/newer version of Ardex/);
    expect(contentsOf(folder)).toEqual(before);
  });

  it("names a folder, a missing folder and a missing index as such", () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, "folder.db"));
    expect(() => openDatabase(join(folder, "folder.db"))).toThrow(/is not a file/);
    expect(() => openDatabase(join(folder, "missing", "a.db"))).toThrow(/folder does not exist/);
    expect(() => openDatabase(join(folder, "a.db"), { create: false })).toThrow(/no index at/);
    expect(existsSync(join(folder, "a.db"))).toBe(false);
  });

  it("takes an empty file, and needs no write lock once it is current", () => {
    const file = join(temporaryFolder(), "a.db");
    writeFileSync(file, "");
    const writer = openDatabase(file).exec("BEGIN IMMEDIATE");
    const reader = openDatabase(file, { busyTimeoutMs: 0 });
    expect(reader.pragma("journal_mode", { simple: true })).toBe("wal");
    for (const db of [reader, writer]) db.close();
  });

  it("is safe when several processes make the same files at once", async () => {
    const folder = temporaryFolder();
    const program = `
      import { readdirSync, writeFileSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      import { openDatabase } from "#indexer/database";
      const folder = process.argv[1];
      writeFileSync(folder + "/ready" + process.pid, "");
      while (readdirSync(folder).length < 3) await setTimeout(1);
      for (let number = 0; number < 15; number++) {
        const db = openDatabase(folder + "/" + number + ".db");
        console.log(db.prepare("SELECT value FROM meta WHERE name = 'log'").pluck().get());
        db.close();
      }`;
    const open = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", program, folder]);
    const logs = (await Promise.all([open(), open(), open()])).map(({ stdout }) => stdout.trim().split("\n"));
    expect(logs[0]).toHaveLength(15);
    expect(logs).toEqual([logs[0], logs[0], logs[0]]);
  });
});
