import { createClient, RegistryError } from "#client/index";
import type { SearchRequest } from "#protocol/api";
import { shortHash } from "#protocol/identifier";
import { messageOf } from "#protocol/json";
import { HOUR, MINUTE, SECOND } from "#protocol/time";
import type { Services, Upstream } from "../services.js";
import { type PeerEntry, readPeerEntries } from "./peer-entry.js";

const FIRST_REST_MS = 30 * SECOND;
const LONGEST_REST_MS = 5 * MINUTE;
const LONGEST_RETRY_AFTER_MS = HOUR;

/** The peer is well, and dislikes this one query. Resting it would let any client switch it off. */
const QUERY_REFUSALS = [400, 413, 422];

export interface PeerOutcome {
  url: string;
  status: "ok" | "timeout" | "error" | "resting";
  ms: number;
}

export interface PeerAnswer {
  outcome: PeerOutcome;
  entries: PeerEntry[];
  pageToken?: string;
  /** Asking the same again would not help. */
  refused?: boolean;
}

export interface Peer {
  url: string;
  /** Names the peer in page tokens, the same on every node. */
  key: string;
  /** Never rejects. */
  ask(request: SearchRequest, deadline: AbortSignal): Promise<PeerAnswer>;
}

export function createPeer(upstream: Upstream, { fetchPeer, now, log, settings }: Services): Peer {
  const { origin, pathname } = new URL(upstream.url);
  const url = origin + pathname;
  const client = createClient({
    url,
    token: upstream.token,
    fetch: fetchPeer,
    timeoutMs: settings.federationTimeoutMs + SECOND,
  });
  let failures = 0;
  let restsUntil = 0;

  function rest(error: unknown): void {
    // Queries that were under way together are one failure.
    if (now() < restsUntil) return;
    const asked = error instanceof RegistryError ? (error.retryAfterSeconds ?? 0) * SECOND : 0;
    const backOff = Math.min(FIRST_REST_MS * 2 ** failures++, LONGEST_REST_MS);
    const restMs = Math.max(backOff, Math.min(asked, LONGEST_RETRY_AFTER_MS));
    restsUntil = now() + restMs;
    log.warn({ peer: url, cause: messageOf(error), restMs }, "resting a peer that failed");
  }

  async function ask(request: SearchRequest, deadline: AbortSignal): Promise<PeerAnswer> {
    if (now() < restsUntil) return { outcome: { url, status: "resting", ms: 0 }, entries: [] };
    const start = performance.now();
    const outcome = (status: PeerOutcome["status"]): PeerOutcome => ({
      url,
      status,
      ms: Math.round(performance.now() - start),
    });
    try {
      const { results, pageToken } = await client.search(request, { signal: deadline });
      failures = 0;
      return { outcome: outcome("ok"), entries: readPeerEntries(results, url), pageToken };
    } catch (error) {
      const status = error instanceof RegistryError ? error.status : undefined;
      const refused =
        status !== undefined && (QUERY_REFUSALS.includes(status) || (status === 410 && !!request.pageToken));
      if (!refused) rest(error);
      return { outcome: outcome(deadline.aborted ? "timeout" : "error"), entries: [], refused };
    }
  }

  return { url, key: shortHash(url), ask };
}

/** The value of `Ardex-Federation`, a structured list. It holds the operator's URLs and nothing that a peer said. */
export function federationHeader(outcomes: PeerOutcome[]): string {
  return outcomes.map(({ url, status, ms }) => `${JSON.stringify(url)};status=${status};ms=${ms}`).join(", ");
}
