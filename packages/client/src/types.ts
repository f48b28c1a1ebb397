import type { Facet, FacetRequest, Query, Referral, SearchRequest } from "#protocol/api";
import type { Entry, Learned, Protocol } from "#protocol/entry";

export interface ClientOptions {
  /** The registry's base URL, or its search endpoint. */
  url: string;
  /** A bearer token. It is sent to this registry alone. */
  token?: string;
  fetch?: typeof fetch;
  /** For each request. 30 seconds unless given. */
  timeoutMs?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
}

/** A whole request, or just the text to search for. */
export type Search = SearchRequest | string;

export interface ReferralOptions extends CallOptions {
  /** The most registries to ask, this one included. 10 unless given. */
  maxRegistries?: number;
  /** Which referrals to follow. Unless given: https ones, and http ones too when this registry is itself http. */
  follow?: (referral: Referral) => boolean;
  /** Told of each referred registry that fails. The search goes on without it. */
  onError?: (error: unknown, referral: Referral) => void;
}

export interface ExploreRequest {
  query?: Query;
  resultType: { facets: FacetRequest[] };
}

export interface ExploreResponse {
  resultType: "facets";
  facets: Record<string, Facet>;
}

export interface RegistryEntry extends Entry {
  /** Absent when the registry is not Ardex. */
  ardex?: Learned;
}

export interface ListOptions extends CallOptions {
  /** Such as `publisherId = 'example.com' AND updatedAfter > '2026-06-01'`. */
  filter?: string;
  /** Such as `updatedAt DESC`. */
  orderBy?: string;
  pageSize?: number;
}

export interface LookupOptions extends CallOptions {
  /** An exact version or a semver range. The latest unless given. */
  version?: string;
}

export interface ResolveOptions extends LookupOptions {
  protocol?: Protocol;
}

export interface ChangesOptions extends CallOptions {
  cursor?: string;
  limit?: number;
}

export interface RegisterOptions {
  /** How long the entry outlives the last heartbeat. 60 unless given. */
  ttlSeconds?: number;
  healthUrl?: string;
  /** Told of each renewal that fails. Renewals go on regardless. */
  onError?: (error: unknown) => void;
}

export interface Registration {
  /** Stops the heartbeats and withdraws the entry. */
  close(): Promise<void>;
}
