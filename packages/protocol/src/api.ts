import type { Entry, Learned } from "./entry.js";
import type { JsonObject } from "./json.js";

export type FilterScalar = string | number | boolean;
/** Ardex's additions to ARD: bounds on a number or date, or a semver range. */
export interface FilterRange {
  gte?: number | string;
  lte?: number | string;
  satisfies?: string;
}
/** OR within a key, AND across keys. A key is any path in an entry, or `publisher`. */
export type Filter = Record<string, FilterScalar | FilterRange | (FilterScalar | FilterRange)[]>;

export interface Query {
  text?: string;
  filter?: Filter;
  /** Binds the prefixes in filter keys. A remote context is never fetched. */
  "@context"?: string | JsonObject | (string | JsonObject)[];
}

export type Federation = "none" | "referrals" | "auto";

export interface SearchRequest {
  query: Query & { text: string };
  federation?: Federation;
  pageSize?: number;
  pageToken?: string;
}

export interface SearchResult extends Entry {
  score: number;
  /** The registry that indexed the entry. */
  source: string;
  /** Absent when the registry is not Ardex. */
  ardex?: Learned;
}

export interface Referral {
  identifier: string;
  displayName: string;
  type: string;
  /** The search endpoint itself. */
  url: string;
}

export interface SearchResponse {
  results: SearchResult[];
  referrals?: Referral[];
  pageToken?: string;
}

export interface FacetRequest {
  field: string;
  limit?: number;
  minCount?: number;
}

export interface Facet {
  buckets: { value: string; count: number }[];
  otherCount?: number;
}

export interface Change {
  cursor: string;
  op: "upsert" | "delete";
  time: string;
  identifier: string;
}

export interface ChangePage {
  changes: Change[];
  cursor: string;
  more: boolean;
  /** An ISO 8601 duration. */
  retention?: string;
}
