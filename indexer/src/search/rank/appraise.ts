import type { Analysis } from "../../text/entry-terms.js";
import { lengthCode, lengthOfCode, type Rows } from "../memory/rows.js";
import {
  averageLength,
  clauseFactor,
  impactOf,
  isOwnWord,
  leastClauseMatch,
  mixOf,
  narrowed,
  spreadOf,
} from "./formula.js";
import type { Plan, Planned } from "./plan.js";
import type { Asked } from "./query-words.js";
import type { Tops } from "./scorer.js";

/** What one asked term earned, and the entry's term that earned most of it. */
export interface Earning {
  asked: Asked;
  term: string;
  match: number;
}

/** The scorer's result for one entry, term by term. The entry need not be in the index. */
export function appraise({ strengths, length }: Analysis, plan: Plan, tops: Tops, rows: Rows): Earning[] {
  const relativeLength = lengthOfCode(lengthCode(length)) / averageLength(rows);
  const spread = spreadOf(plan);
  const earn = ({ asked, variants }: Planned): Earning[] => {
    const found = variants
      .filter(({ term }) => strengths.has(term))
      .map(({ term, worth }) => {
        const impact = impactOf(strengths.get(term) ?? 0, relativeLength);
        return { asked, term, match: worth * narrowed(impact, spread, isOwnWord(asked, term)) };
      })
      .sort((one, other) => other.match - one.match);
    return found.slice(0, 1).map((best) => ({ ...best, match: (best.match + totalOf(found)) / 2 }));
  };
  const least = leastClauseMatch(plan);
  const clauses = plan.map((clause, at) => {
    const earned = clause.flatMap(earn);
    const earnings = totalOf(earned) < least ? [] : earned;
    const top = Math.max(totalOf(earnings), tops.clauses[at] ?? 0);
    return { earnings, top, factored: totalOf(earnings) * clauseFactor(top) };
  });
  const whole = totalOf(clauses.flatMap(({ earnings }) => earnings));
  const mix = mixOf(Math.max(whole, tops.whole), Math.max(0, ...clauses.map(({ top }) => top)));
  const [bestClause] = clauses.toSorted((one, other) => other.factored - one.factored);
  return clauses.flatMap((clause) => {
    const share = mix.whole + (clause === bestClause ? mix.clause * clauseFactor(clause.top) : 0);
    return clause.earnings.map((earning) => ({ ...earning, match: share * earning.match }));
  });
}

export function totalOf(earnings: { match: number }[]): number {
  return earnings.reduce((sum, { match }) => sum + match, 0);
}
