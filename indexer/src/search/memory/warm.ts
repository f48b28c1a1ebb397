import { englishTerms } from "../../text/english.js";
import type { Mirror } from "./mirror.js";
import { FAMILY_LETTERS } from "./terms.js";

/** What the search page counts, and what most filters name. */
const COMMON_PATHS = [
  "type",
  "ardex.kind",
  "ardex.authority",
  "publisher",
  "tags",
  "ardex.endpoints.protocol",
  "ardex.auth",
];
/** The rest of the cache is left for what queries turn out to ask. */
const FULL_ENOUGH = 0.8;

/** Fills the caches, likeliest terms first, pausing after each read. */
export function* warmUp({ terms, values }: Mirror): Generator<void> {
  values.column("type");
  yield;
  for (const term of englishTerms()) {
    if (terms.fullness > FULL_ENOUGH) break;
    terms.postings(term);
    if (term.length >= FAMILY_LETTERS) terms.family(term);
    yield;
  }
  for (const path of COMMON_PATHS) {
    values.column(path);
    yield;
  }
}
