import { publisherOf } from "#protocol/identifier";
import { hostOfSource } from "#protocol/source";
import { blocksAmong } from "../access/block-list.js";
import { batchesOf, groupBy } from "../collections.js";
import { all, type EntryRow, type EntrySwap, lockIdentifiers, type Steps, swapEntries } from "../engine.js";
import { count, type Ledger, TALLY } from "../log/ledger.js";
import { type Claim, servedClaims } from "./standing.js";

const IDENTIFIERS_AT_ONCE = 2000;

/** Gives an identifier's claims as they should be. Those that are to stay as they are keep their `id`. */
export type Revise = (identifier: string, stored: Claim[]) => Claim[];

/** Revises the claims to these identifiers, decides again which are served, and writes and logs only what differs. */
export function* settle(ledger: Ledger, identifiers: string[], revise?: Revise): Steps<void> {
  yield* lockIdentifiers(identifiers);
  for (const batch of batchesOf(identifiers, IDENTIFIERS_AT_ONCE)) {
    const claims = yield* readClaims(batch);
    const contests = batch.map((identifier) => {
      const stored = claims.get(identifier) ?? [];
      return { identifier, stored, wanted: revise?.(identifier, stored) ?? stored };
    });
    const sources = new Set(contests.flatMap(({ wanted }) => wanted.map(({ source }) => source)));
    const blocks = yield* blocksAmong([...batch.map(publisherOf), ...[...sources].map(hostOfSource)], batch);
    const swap: EntrySwap = { removed: [], added: [] };
    for (const contest of contests) decide(ledger, contest, blocks, swap);
    yield* swapEntries(swap);
  }
}

function* readClaims(identifiers: string[]): Steps<Map<string, Claim[]>> {
  const rows = yield* all<EntryRow & { id: number; source: string }>(
    `SELECT entries.*, sources.name AS source FROM entries JOIN sources ON sources.id = source_id
     WHERE identifier IN (?)`,
    identifiers,
  );
  const claims = rows.map(({ id, source, ...row }) => ({ id, source, row }));
  return groupBy(claims, ({ row }) => row.identifier);
}

function decide(
  ledger: Ledger,
  { identifier, stored, wanted }: { identifier: string; stored: Claim[]; wanted: Claim[] },
  blocks: ReadonlySet<string>,
  swap: EntrySwap,
): void {
  const winners = servedClaims(wanted, blocks);
  const winning = new Set(winners);
  const kept = new Set<number>();
  let [shown, hidden] = [0, 0];
  for (const claim of wanted) {
    const { id, row, entry } = claim;
    const served = Number(winning.has(claim));
    const latest = Number(claim === winners[0]);
    if (id !== undefined && served === row.served && latest === row.latest) {
      kept.add(id);
      continue;
    }
    swap.added.push({
      row: { ...row, served, latest, updated_at: served > row.served ? ledger.now : row.updated_at },
      entry,
    });
    shown += served;
  }
  for (const { id, row } of stored) {
    if (id === undefined || kept.has(id)) continue;
    swap.removed.push({ id, served: row.served });
    hidden += row.served;
  }
  count(ledger, TALLY.entries, shown - hidden);
  if (shown + hidden > 0) ledger.changes.set(identifier, winners.length > 0 ? "upsert" : "delete");
}
