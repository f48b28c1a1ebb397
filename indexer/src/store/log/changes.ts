import { randomBytes } from "node:crypto";
import type { Change, ChangePage } from "#protocol/api";
import { CursorExpiredError } from "#protocol/errors";
import { DAY } from "#protocol/time";
import { all, first, run, type Steps } from "../engine.js";
import { decodeCursor, encodeCursor } from "./cursor.js";
import { count, type Ledger, TALLY } from "./ledger.js";

const RETENTION_DAYS = 7;
const EARLIER_LOG = "log:";

interface ChangeRow {
  position: number;
  identifier: string;
  op: Change["op"];
  time: number;
}

interface LogBounds {
  log: string;
  head: number;
  horizon: number;
}

/** The log keeps each identifier's last change. So it is no larger than the index, and a replay covers all of it. */
export function* readChanges(given: string | undefined, limit: number): Steps<ChangePage> {
  const from = given === undefined ? undefined : decodeCursor(given);
  const { log, head, horizon } = yield* logBounds();
  const { position, start } = from ?? { position: 0, start: head };
  if (from && start > (from.log === log ? head : yield* endOfEarlierLog(from.log))) {
    throw new CursorExpiredError("The cursor is from another index, or from before a restore. Start again without it");
  }
  if (start < horizon) {
    throw new CursorExpiredError(`The cursor is older than the ${RETENTION_DAYS} days kept. Start again without it`);
  }
  const rows = yield* all<ChangeRow>(
    "SELECT * FROM changes WHERE position > ? ORDER BY position LIMIT ?",
    position,
    limit + 1,
  );
  const more = rows.length > limit;
  const changes = rows.slice(0, limit).map(({ position, op, time, identifier }) => ({
    cursor: encodeCursor({ log, position, start }),
    op,
    time: new Date(time).toISOString(),
    identifier,
  }));
  const cursor = encodeCursor({ log, position: more ? (rows[limit - 1]?.position ?? position) : head, start });
  return { changes, cursor, more, retention: `P${RETENTION_DAYS}D` };
}

export function* pruneChanges(ledger: Ledger): Steps<void> {
  const old = "FROM changes WHERE op = 'delete' AND time < ?";
  const before = ledger.now - RETENTION_DAYS * DAY;
  const pruned = yield* first<{ newest: number | null }>(`SELECT max(position) AS newest ${old}`, before);
  if (!pruned?.newest) return;
  yield* run(`DELETE ${old}`, before);
  count(ledger, TALLY.horizon, Math.max(0, pruned.newest - (yield* logBounds()).horizon));
}

/**
 * For a copy, whose positions from here on will mean other changes than the original's. Cursors from before the copy
 * go on working in it, and the original's later ones are refused.
 */
export function* branchLog(): Steps<void> {
  const { log, head } = yield* logBounds();
  yield* run("INSERT INTO meta (name, value) VALUES (?, ?)", EARLIER_LOG + log, String(head));
  yield* run("UPDATE meta SET value = ? WHERE name = 'log'", randomBytes(6).toString("hex"));
}

function* endOfEarlierLog(log: string): Steps<number> {
  const row = yield* first<{ value: string }>("SELECT value FROM meta WHERE name = ?", EARLIER_LOG + log);
  return Number(row?.value ?? -1);
}

function* logBounds(): Steps<LogBounds> {
  const tally = "coalesce((SELECT count FROM tallies WHERE name = ?), 0)";
  const sql = `SELECT value AS log, ${tally} AS head, ${tally} AS horizon FROM meta WHERE name = 'log'`;
  return (yield* first<LogBounds>(sql, TALLY.head, TALLY.horizon)) as LogBounds;
}
