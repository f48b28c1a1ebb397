import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import PQueue from "p-queue";
import type { Cluster } from "#cluster/cluster";
import { startFollower } from "#cluster/follower/follower";
import { openDatabase } from "#indexer/database";
import { createSqliteStore } from "#indexer/store/sqlite-store";
import { SILENT_LOG } from "#protocol/log";
import type { Snapshot } from "#protocol/snapshot";
import type { Store } from "#protocol/store";
import { DAY, SECOND } from "#protocol/time";

const WRITERS = 6;

export interface RecordFigures {
  aSecond: number;
  bytesEach: number;
}

/** Applies what a crawl found at `source` under many new names, as fast as PostgreSQL takes them. */
export async function timeWrites(store: Store, source: string, copies: number): Promise<RecordFigures> {
  const { documents = [], entries = [] } = (await store.content(source)) ?? {};
  const [report, text] = [await store.report(source), JSON.stringify(entries)];
  const schedule = { nextAt: Date.now() + DAY, intervalMs: DAY, failures: 0 };
  const write = (name: string): Promise<unknown> => {
    const renamed = JSON.parse(text.replaceAll(source, name)) as Snapshot["entries"];
    return store.apply(
      { source: name, time: Date.now(), documents, entries: renamed, report },
      { addedBy: "seeded", schedule },
    );
  };
  const [{ bytes }, started] = [await store.status(), performance.now()];
  const writers = new PQueue({ concurrency: WRITERS });
  await Promise.all(Array.from({ length: copies }, (_, number) => writers.add(() => write(`copy${number}-${source}`))));
  const aSecond = (copies * SECOND) / (performance.now() - started);
  return { aSecond, bytesEach: ((await store.status()).bytes - bytes) / copies };
}

/** Builds a new server's index from the shared record. The figures are for one entry. */
export async function timeCatchUp(cluster: Cluster): Promise<RecordFigures> {
  const folder = mkdtempSync(join(tmpdir(), "ardex-bench-"));
  const db = openDatabase(join(folder, "node.db"));
  try {
    const started = performance.now();
    const follower = startFollower(cluster, db, SILENT_LOG);
    await follower.ready;
    const seconds = (performance.now() - started) / SECOND;
    await follower.stop();
    const { entries, bytes } = await createSqliteStore(db).status();
    return { aSecond: entries / seconds, bytesEach: bytes / entries };
  } finally {
    db.close();
    rmSync(folder, { recursive: true });
  }
}
