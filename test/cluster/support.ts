import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { type Cluster, openCluster } from "#cluster/cluster";
import { startFollower } from "#cluster/follower/follower";
import { type Postgres, startPostgres } from "#fixtures/postgres/server";
import { openDatabase } from "#indexer/database";
import { SILENT_LOG } from "#protocol/log";
import type { Clock } from "#protocol/time";
import { servedIn } from "../indexer/store/support.js";

/** One PostgreSQL for the test file. Its members are there once the tests run. */
export function usePostgres(): Postgres {
  const postgres = {} as Postgres;
  beforeAll(async () => void Object.assign(postgres, await startPostgres()));
  afterAll(() => postgres.close?.());
  return postgres;
}

export async function connect(url: string, now?: Clock): Promise<Cluster> {
  const cluster = await openCluster(url, { now });
  onTestFinished(() => cluster.store.close());
  return cluster;
}

export function follow(cluster: Cluster, file = ":memory:") {
  const db = openDatabase(file);
  const follower = startFollower(cluster, db, SILENT_LOG);
  const stop = async () => {
    await follower.stop();
    db.close();
  };
  onTestFinished(stop);
  const names = () => servedIn(db).map(({ identifier }) => identifier.split(":").at(-1));
  return { ...follower, db, names, stop };
}

export function eventually<T>(check: () => T | Promise<T>, timeout = 50_000): Promise<T> {
  return vi.waitFor(check, { timeout, interval: 50 });
}
