import type { Entry } from "./entry.js";
import type { Finding } from "./finding.js";
import type { JsonObject } from "./json.js";

/** One entry as a document lists it, repaired, before anything is known of its artifact or of who speaks for it. */
export interface ListedEntry {
  /** Valid ARD but for its identifier, which is the published one (`urn:ai:` upgraded) or empty. */
  entry: Entry;
  /** The domain in the identifier. Absent when the entry named none, and so needs a minted identifier. */
  publisher?: string;
  /** What to mint an identifier from. It is the same on every crawl. */
  name: string;
  /** Members that were missing and hold a guess, which the artifact's own word replaces. */
  guessed: ("displayName" | "type")[];
  /** Untouched, for signatures. */
  raw: JsonObject;
  /** A JSON Pointer into the document. */
  path: string;
  /** Catalogs above it: 0 in a top-level manifest. */
  depth: number;
}

export interface Manifest {
  isCatalog: boolean;
  /** With the entries of inline catalogs, each after its catalog's own entry. */
  entries: ListedEntry[];
  findings: Finding[];
}
