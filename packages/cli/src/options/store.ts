import { type Command, InvalidArgumentError } from "commander";
import { addFlags, flag } from "./flag.js";
import { anyText } from "./values.js";

export interface StoreOptions {
  db: string;
  cluster?: string;
}

export function addDatabaseFlag(command: Command): void {
  addFlags(command, "Index", [flag("--db <file>", "the SQLite index", anyText, "ardex.db")]);
}

export function addStoreFlags(command: Command): void {
  addDatabaseFlag(command);
  addFlags(command, "Index", [flag("--cluster <url>", "keep the record in this PostgreSQL database", postgresUrl)]);
}

export function postgresUrl(text: string): string {
  if (/^postgres(?:ql)?:\/\//.test(text)) return text;
  throw new InvalidArgumentError("Give a URL that starts with postgres://.");
}
