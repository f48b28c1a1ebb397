import { englishStem } from "../../text/english.js";
import type { IntList } from "../memory/int-list.js";
import type { Mirror } from "../memory/mirror.js";
import { FAMILY_LETTERS } from "../memory/terms.js";
import { type Asked, askedTerms } from "./query-words.js";

/** A term that can stand for an asked one. */
export interface Variant {
  term: string;
  /** What it earns when it occurs once in an entry of average length, as a share of the whole query. */
  worth: number;
  postings: IntList;
}

export interface Planned extends Asked {
  variants: Variant[];
}

/** The terms to score, clause by clause. */
export type Plan = Planned[][];

const RELATED_WEIGHT = 0.5;
const UNRELATED_COSINE = 0.3;
const PREFIX_WEIGHT = 0.8;
const MOST_PREFIXED = 12;
const MOST_EXPANDED_WORDS = 48;

/** `strangers` are terms of entries outside the index, which would be in its vocabulary if they were indexed. */
export function planQuery(text: string, mirror: Mirror, strangers: ReadonlySet<string> = new Set()): Plan {
  const { terms, rows } = mirror;
  const isKnown = (term: string): boolean => strangers.has(term) || terms.postings(term).size > 0;
  const idf = (postings: IntList): number => Math.log((rows.liveCount + 51) / (Math.max(1, postings.size) + 0.5));
  const clauses = new Map<number, Planned[]>();
  let fullMatch = 0;
  for (const [position, asked] of askedTerms(text, isKnown).entries()) {
    const postings = terms.postings(asked.term);
    const ownIdf = idf(postings);
    const variants = [{ term: asked.term, worth: asked.weight * ownIdf, postings }];
    if (asked.kind === "word") fullMatch += asked.weight * ownIdf;
    if (asked.kind === "word" && position < MOST_EXPANDED_WORDS) {
      const family = asked.term.length < FAMILY_LETTERS ? [] : [...terms.family(asked.term), ...strangers];
      for (const [term, likeness] of likenesses(asked.term, family, isKnown)) {
        const postings = terms.postings(term);
        variants.push({ term, worth: asked.weight * likeness * Math.min(ownIdf, idf(postings)), postings });
      }
    }
    clauses.set(asked.clause, [...(clauses.get(asked.clause) ?? []), { ...asked, variants }]);
  }
  const plan = fullMatch > 0 ? [...clauses.values()] : [];
  for (const { variants } of plan.flat()) for (const variant of variants) variant.worth /= fullMatch;
  return plan;
}

/** Related words, and words that extend or shorten this one, each with how far it can stand in for it. */
function likenesses(word: string, family: string[], isKnown: (term: string) => boolean): Map<string, number> {
  const found = new Map<string, number>();
  for (const { term, cosine } of englishStem(word)?.related ?? []) {
    found.set(term, (RELATED_WEIGHT * (cosine - UNRELATED_COSINE)) / (1 - UNRELATED_COSINE));
  }
  const ratio = (term: string): number => Math.min(term.length, word.length) / Math.max(term.length, word.length);
  const prefixed = [...new Set(family)]
    .filter(
      (term) => term !== word && term.length >= FAMILY_LETTERS && (term.startsWith(word) || word.startsWith(term)),
    )
    .sort((one, other) => ratio(other) - ratio(one) || (one < other ? -1 : 1));
  let taken = 0;
  for (const term of prefixed) {
    if (!isKnown(term)) continue;
    found.set(term, Math.max(found.get(term) ?? 0, PREFIX_WEIGHT * ratio(term)));
    if (++taken === MOST_PREFIXED) break;
  }
  return found;
}
