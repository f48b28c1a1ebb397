export type { ChangePage, Filter, Referral, SearchRequest, SearchResponse, SearchResult } from "#protocol/api";
export type { Endpoint, Entry, Operation } from "#protocol/entry";
export { type Client, createClient } from "./client.js";
export { RegistryError } from "./error.js";
export type { ClientOptions, ExploreRequest, ExploreResponse, Registration, RegistryEntry } from "./types.js";
