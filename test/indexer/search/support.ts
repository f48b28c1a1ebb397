import { onTestFinished } from "vitest";
import { openDatabase } from "#indexer/database";
import { openSearchIndex } from "#indexer/search/search-index";
import { createSqliteStore } from "#indexer/store/sqlite-store";
import { put } from "../store/support.js";

/** `name` may be `host:name`. The last part is also the display name. */
export function item(name: string, description?: string, { ardex, ...rest }: Record<string, unknown> = {}) {
  return {
    identifier: `urn:air:${name.includes(":") ? name : `a.example:${name}`}`,
    displayName: name.split(":").at(-1),
    type: "application/mcp-server-card+json",
    url: "https://a.example/card.json",
    description,
    ...rest,
    ardex: { kind: "mcp", authority: "hosted", origin: { source: "" }, ...(ardex as object) },
  };
}

export const BYSTANDERS = [
  item("ledger", "Keep accounts and issue invoices"),
  item("mailer", "Deliver newsletters to subscribers"),
  item("lingua", "Translate contracts between languages"),
  item("darkroom", "Crop and sharpen scans"),
  item("jukebox", "Queue songs for a party"),
];

export const nameOf = ({ identifier }) => identifier.split(":").at(-1);

export async function indexOf(entries = [], options = {}, file = ":memory:") {
  const db = openDatabase(file);
  const clock = { time: Date.UTC(2030, 0, 1) };
  const store = createSqliteStore(db, { now: () => clock.time });
  const index = openSearchIndex(db, options);
  onTestFinished(() => {
    index.close();
    db.close();
  });
  const publish = (listed, source = "a.example") => put(store, source, listed);
  await publish(entries);
  const hits = (text, filter?, more = {}) => index.search({ text, filter }, { limit: 100, ...more }).hits;
  const names = (text, filter?, more = {}) => hits(text, filter, more).map(({ entry }) => nameOf(entry));
  const scores = (text) => Object.fromEntries(hits(text).map(({ entry, score }) => [nameOf(entry), score]));
  return { db, store, clock, index, publish, hits, names, scores };
}
