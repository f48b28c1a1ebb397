import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Database } from "#indexer/database";
import type { Authority, IndexedEntry } from "#protocol/entry";
import type { Snapshot } from "#protocol/snapshot";
import type { Store } from "#protocol/store";
import type { Clock } from "#protocol/time";

export const START = Date.UTC(2030, 0, 10, 12);

/** An empty store, with a way to see what it serves. The factory closes it when the test ends. */
export interface Subject {
  store: Store;
  /** By identifier, the latest version first. */
  served(): Promise<IndexedEntry[]>;
}

export type SubjectFactory = (now: Clock) => Promise<Subject>;

export function entry(
  identifier: string,
  { authority = "hosted", urls, ...rest }: { authority?: Authority; urls?: string[]; [member: string]: unknown } = {},
): IndexedEntry {
  const endpoints = urls?.map((url) => ({ url, protocol: "mcp" as const }));
  return {
    identifier: `urn:air:${identifier}`,
    displayName: "Tide tables",
    type: "application/mcp-server-card+json",
    url: "https://tides.example/card.json",
    ...rest,
    ardex: { kind: "mcp", ...(endpoints && { endpoints }), authority, origin: { source: "" } },
  };
}

export function snapshot(source: string, entries: IndexedEntry[], rest: Partial<Snapshot> = {}): Snapshot {
  return {
    source,
    time: START,
    documents: [],
    entries: entries.map((listed) => ({ ...listed, ardex: { ...listed.ardex, origin: { source } } })),
    report: {
      source,
      outcome: entries.length ? "indexed" : "empty",
      entries: entries.length,
      probes: [],
      findings: [],
    },
    ...rest,
  };
}

export function put(store: Store, source: string, entries: IndexedEntry[], rest: Partial<Snapshot> = {}) {
  return store.apply(snapshot(source, entries, rest), { addedBy: "typed" });
}

export async function openWithClock(factory: SubjectFactory) {
  const clock = { time: START };
  const subject = await factory(() => clock.time);
  const shown = async () =>
    (await subject.served()).map(({ identifier, version, ardex }) =>
      [identifier.slice("urn:air:".length), version, "from", ardex.origin.source].filter(Boolean).join(" "),
    );
  return { ...subject, clock, shown };
}

/** Pages through the log, and gives each change as "op name". */
export async function changesSince(store: Store, from?: string, limit = 100) {
  const seen: string[] = [];
  for (let cursor = from; ; ) {
    const page = await store.changes(cursor, limit);
    seen.push(...page.changes.map(({ op, identifier }) => `${op} ${identifier.slice("urn:air:".length)}`));
    cursor = page.cursor;
    if (!page.more) return { seen, cursor };
  }
}

export function servedIn(db: Database): IndexedEntry[] {
  const sql = "SELECT body FROM entries WHERE served = 1 ORDER BY identifier, latest DESC, version";
  return db
    .prepare<[], string>(sql)
    .pluck()
    .all()
    .map((body) => JSON.parse(body));
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "ardex-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
