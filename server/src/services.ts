import type { SearchIndex } from "#indexer/search/types";
import type { Admission } from "#protocol/admission";
import type { ApiLimits } from "#protocol/limits";
import type { Log } from "#protocol/log";
import type { Snapshot } from "#protocol/snapshot";
import type { Store } from "#protocol/store";
import type { Clock } from "#protocol/time";

export interface Upstream {
  url: string;
  token?: string;
}

export interface ServerSettings {
  /** The address that clients use. Without it, each request's own origin. */
  publicUrl?: string;
  /** The server listens on loopback only, so a foreign `Host` header is refused. */
  loopback: boolean;
  /** Requests a minute per client; 0 is off. */
  rateLimit: number;
  /** How many proxies in front may be believed about `X-Forwarded-For`; 0 is none. */
  trustedProxies: number;
  /** Every read needs a token. */
  private: boolean;
  /** Whether anyone may submit a domain or ask for a check. */
  submissions: boolean;
  /** The most submitted domains that may wait for their first crawl. */
  submissionQueue: number;
  upstreams: Upstream[];
  federationTimeoutMs: number;
  admission: Admission;
  limits: ApiLimits;
}

/** All that the routes need from the other parts. */
export interface Services {
  settings: ServerSettings;
  index: SearchIndex;
  store: Store;
  log: Log;
  now: Clock;
  /** A crawl with nothing applied. An anonymous one never reaches an internal host. */
  check(source: string, asker: "anonymous" | "operator"): Promise<Snapshot>;
  /** Reads a registered entry. The snapshot has no entries, and findings that say why, when it is invalid. */
  readRegistration(entry: unknown): Promise<Snapshot>;
  /** Reaches the upstreams. */
  fetchPeer: typeof fetch;
  /** Present when the operator has a model. Rejects when it is slow or down. */
  embedQuery?: (text: string) => Promise<Float32Array>;
  /** False while a cluster node is still catching up. */
  isReady(): boolean;
  /** Aborted at shutdown, which ends open event streams. */
  closing: AbortSignal;
}
