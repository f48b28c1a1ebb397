import type { Snapshot } from "#protocol/snapshot";
import type { Lease } from "#protocol/store";
import { DAY, SECOND } from "#protocol/time";
import { all, first, insert, run, type Steps } from "../engine.js";
import type { Ledger } from "../log/ledger.js";
import { applySnapshot, removeSource } from "./snapshots.js";

const REGISTRATION = "registration:";
const IMPORTED_LEASE_SECONDS = DAY / SECOND;

type Terms = Pick<Lease, "identifier" | "ttlSeconds" | "healthUrl">;

type LeaseRow = {
  identifier: string;
  ttl_seconds: number;
  expires_at: number;
  health_url: string | null;
  failures: number;
};

export function* register(ledger: Ledger, snapshot: Snapshot, terms: Terms): Steps<Lease & { created: boolean }> {
  yield* applySnapshot(ledger, snapshot, { addedBy: "imported" });
  const before = yield* dropLease(terms.identifier);
  const row = rowOf(terms, ledger.now);
  yield* insert("leases", [row]);
  return { ...leaseOf(row), created: !before || before.expires_at <= ledger.now };
}

/** An export holds no leases. A registration read from one gets a day to send its next heartbeat. */
export function* leaseIfRegistration(source: string, now: number): Steps<void> {
  if (!source.startsWith(REGISTRATION)) return;
  const terms = { identifier: source.slice(REGISTRATION.length), ttlSeconds: IMPORTED_LEASE_SECONDS };
  yield* insert("leases", [rowOf(terms, now)], "ON CONFLICT (identifier) DO NOTHING");
}

export function* renew(identifier: string, now: number): Steps<Lease | undefined> {
  const row = yield* first<LeaseRow>(
    `UPDATE leases SET expires_at = ttl_seconds * ${SECOND} + ? WHERE identifier = ? AND expires_at > ? RETURNING *`,
    now,
    identifier,
    now,
  );
  return row && leaseOf(row);
}

export function* removeWithLease(ledger: Ledger, source: string): Steps<boolean> {
  const removed = yield* removeSource(ledger, source);
  if (removed && source.startsWith(REGISTRATION)) yield* dropLease(source.slice(REGISTRATION.length));
  return removed;
}

export function unregister(ledger: Ledger, identifier: string): Steps<boolean> {
  return removeWithLease(ledger, REGISTRATION + identifier);
}

export function* notePoll(identifier: string, healthy: boolean): Steps<number> {
  const sql = `UPDATE leases SET failures = ${healthy ? "0" : "failures + 1"} WHERE identifier = ? RETURNING failures`;
  return (yield* first<LeaseRow>(sql, identifier))?.failures ?? 0;
}

export function* polledLeases(now: number): Steps<Lease[]> {
  const sql = "SELECT * FROM leases WHERE health_url IS NOT NULL AND expires_at > ? ORDER BY identifier";
  return (yield* all<LeaseRow>(sql, now)).map(leaseOf);
}

export function* lapsedLeases(now: number): Steps<string[]> {
  const rows = yield* all<LeaseRow>("SELECT identifier FROM leases WHERE expires_at <= ? ORDER BY expires_at", now);
  return rows.map(({ identifier }) => identifier);
}

export function* expireLeases(ledger: Ledger): Steps<string[]> {
  const identifiers = yield* lapsedLeases(ledger.now);
  for (const identifier of identifiers) yield* removeSource(ledger, REGISTRATION + identifier);
  yield* run("DELETE FROM leases WHERE expires_at <= ?", ledger.now);
  return identifiers;
}

function dropLease(identifier: string): Steps<LeaseRow | undefined> {
  return first("DELETE FROM leases WHERE identifier = ? RETURNING *", identifier);
}

function rowOf({ identifier, ttlSeconds, healthUrl }: Terms, now: number): LeaseRow {
  return {
    identifier,
    ttl_seconds: ttlSeconds,
    expires_at: now + ttlSeconds * SECOND,
    health_url: healthUrl ?? null,
    failures: 0,
  };
}

function leaseOf({ identifier, ttl_seconds, expires_at, health_url, failures }: LeaseRow): Lease {
  return {
    identifier,
    ttlSeconds: ttl_seconds,
    expiresAt: expires_at,
    failures,
    ...(health_url && { healthUrl: health_url }),
  };
}
