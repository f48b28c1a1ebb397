import { createHash } from "node:crypto";
import { isBlocked, refusalOf } from "#protocol/admission";
import type { Query } from "#protocol/api";
import type { Entry } from "#protocol/entry";
import { type WrittenResult, writePeerResult } from "../results.js";
import type { Services } from "../services.js";
import { readPeerEntry } from "./peer-entry.js";
import { PEER_PAGE_SIZE } from "./peer-request.js";

export const KEY_LENGTH = 8;

/** The most of its score that a result loses by standing low in the peer's own order, and where it has lost half of that. */
const ORDER_WEIGHT = 0.15;
const ORDER_HALF_AT = 10;

/** A peer may know a meaning that no word shows, so its first few results stay even when nothing in them matches. */
const TAKEN_ON_TRUST = 3;

export interface Candidate {
  /** Equal for duplicates, whichever peer or page they come from. */
  key: string;
  result: WrittenResult;
}

interface PeerPage {
  url: string;
  results: unknown[];
  /** Which of the peer's pages this is, from 0. */
  page: number;
}

/** What may be served of one page of a peer's results, scored as this registry scores its own. */
export function candidatesOf(
  { url, results, page }: PeerPage,
  query: Query & { text: string },
  blocks: ReadonlySet<string>,
  { index, settings }: Services,
): { candidates: Candidate[]; isPastRelevance: boolean } {
  const read = results.slice(0, PEER_PAGE_SIZE).flatMap((raw, at) => {
    const found = readPeerEntry(raw, url);
    return found ? [{ ...found, rank: page * PEER_PAGE_SIZE + at }] : [];
  });
  const hits = index.judge(
    query,
    read.map(({ entry }) => entry),
  );
  const candidates = read.flatMap(({ entry, source, rank }, at) => {
    const hit = hits[at];
    const score = hit ? scoreOf(hit.score, rank) : 0;
    if (!hit || score === 0 || refusalOf(settings.admission, entry)) return [];
    if ([url, source].some((place) => isBlocked(blocks, entry.identifier, place))) return [];
    // The local entry wins even where it does not match, or a peer could reword what a publisher said.
    if (index.versions(entry.identifier).length > 0) return [];
    const result = writePeerResult({ ...hit, score }, source, settings.limits);
    return result ? [{ key: keyOf(entry, query), result }] : [];
  });
  return { candidates, isPastRelevance: hits.every((hit) => hit?.score === 0) };
}

function scoreOf(own: number, rank: number): number {
  const weighed = own > 0 ? Math.max(1, Math.round(own * (1 - (ORDER_WEIGHT * rank) / (rank + ORDER_HALF_AT)))) : 0;
  return Math.max(weighed, TAKEN_ON_TRUST - rank);
}

/** Versions are results of their own only when a filter asks for versions. */
function keyOf({ identifier, version = "" }: Entry, { filter }: Query): string {
  const name = filter?.version === undefined ? identifier : `${identifier} ${version}`;
  return createHash("sha256").update(name).digest("base64url").slice(0, KEY_LENGTH);
}
