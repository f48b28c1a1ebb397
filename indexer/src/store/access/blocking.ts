import { isBlockedHost } from "#protocol/admission";
import { isWithinDomain, normalDomain } from "#protocol/domain";
import { InputError } from "#protocol/errors";
import { isIdentifier, publisherOf } from "#protocol/identifier";
import { hostOfSource } from "#protocol/source";
import { groupBy } from "../collections.js";
import { all, first, run, type Steps } from "../engine.js";
import { settle } from "../entries/settle.js";
import { count, type Ledger, TALLY } from "../log/ledger.js";
import { blocksAmong } from "./block-list.js";

/** Blocked entries are kept but not served, so lifting a block brings them back without a crawl. */
export function* setBlocked(ledger: Ledger, given: string, blocked: boolean): Steps<boolean> {
  const target = isIdentifier(given) ? given : normalDomain(given);
  if (!target) throw new InputError(`${JSON.stringify(given)} is neither a domain nor a urn:air: identifier`);
  const sql = blocked
    ? "INSERT INTO blocks (target) VALUES (?) ON CONFLICT (target) DO NOTHING RETURNING target"
    : "DELETE FROM blocks WHERE target = ? RETURNING target";
  if (!(yield* first(sql, target))) return false;
  count(ledger, TALLY.access, 1);
  yield* settle(ledger, isIdentifier(target) ? [target] : yield* identifiersUnder(target, yield* markSources(target)));
  return true;
}

/** Sets `blocked` afresh on the sources within a domain, since another block may still cover them. Gives their ids. */
function* markSources(domain: string): Steps<number[]> {
  const rows = yield* all<{ id: number; name: string }>(
    "SELECT id, name FROM sources WHERE name LIKE ?",
    `%${domain}%`,
  );
  const sources = rows
    .map(({ id, name }) => ({ id, host: hostOfSource(name) ?? "" }))
    .filter(({ host }) => isWithinDomain(host, domain));
  const blocks = yield* blocksAmong(sources.map(({ host }) => host));
  for (const [blocked, group] of groupBy(sources, ({ host }) => Number(isBlockedHost(blocks, host)))) {
    yield* run(
      "UPDATE sources SET blocked = ? WHERE id IN (?)",
      blocked,
      group.map(({ id }) => id),
    );
  }
  return sources.map(({ id }) => id);
}

function* identifiersUnder(domain: string, sourceIds: number[]): Steps<string[]> {
  const select = "SELECT identifier FROM entries WHERE";
  const named = yield* all<{ identifier: string }>(`${select} lower(identifier) LIKE ?`, `%${domain}:%`);
  const published = named.filter(({ identifier }) => isWithinDomain(publisherOf(identifier) ?? "", domain));
  const listed = yield* all<{ identifier: string }>(`${select} source_id IN (?)`, sourceIds);
  return [...new Set([...published, ...listed].map(({ identifier }) => identifier))];
}
