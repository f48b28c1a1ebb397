import { setTimeout } from "node:timers/promises";
import type { Database } from "#indexer/database";
import { createSqliteStore } from "#indexer/store/sqlite-store";
import type { Store } from "#protocol/store";
import { SECOND } from "#protocol/time";
import type { Cluster } from "../cluster.js";

const PATIENCE_MS = 250;
const DOUBT_MS = 5 * SECOND;

/**
 * The cluster's store as a server reads it. Searches need tokens and blocks, so when PostgreSQL is slow or away those
 * come from the follower's copy in `db`. Otherwise they come from PostgreSQL, where a new token counts at once.
 */
export function createNodeStore({ store }: Cluster, db: Database): Store {
  const copy = createSqliteStore(db);
  let doubtUntil = 0;
  async function ask<T>(read: (from: Store) => Promise<T>): Promise<T> {
    if (performance.now() < doubtUntil) return read(copy);
    const answered = new AbortController();
    const tooSlow = async (): Promise<T> => {
      await setTimeout(PATIENCE_MS, undefined, { signal: answered.signal });
      doubtUntil = performance.now() + DOUBT_MS;
      return read(copy);
    };
    try {
      return await Promise.race([read(store).catch(() => read(copy)), tooSlow()]);
    } finally {
      answered.abort(null);
    }
  }
  return {
    ...store,
    findToken: (secret) => ask((from) => from.findToken(secret)),
    blocks: () => ask((from) => from.blocks()),
  };
}
