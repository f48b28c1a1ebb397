import type { IndexedEntry } from "#protocol/entry";
import { textsOf } from "../../text/entry-terms.js";
import { wordsOf } from "../../text/words.js";
import type { ScorePart } from "../types.js";
import { type Earning, totalOf } from "./appraise.js";
import { EXACT_IDENTIFIER, EXACT_NAME, scoreOf } from "./formula.js";

interface Grounds {
  earnings: Earning[];
  /** What the model's vectors added. */
  meaning: number;
  /** Before and after near-copies were moved down. */
  match: number;
  finalMatch: number;
  copiesAbove: number;
}

/** Parts that add up to the score. The scale flattens towards 100, so words share their points in proportion. */
export function explain(
  entry: IndexedEntry,
  { earnings, meaning, match, finalMatch, copiesAbove }: Grounds,
): ScorePart[] {
  const words = textsOf(entry).flatMap(wordsOf);
  const reasonOf = ({ asked, term }: Earning): string => {
    if (asked.kind === "pair") return `${asked.written} (side by side)`;
    if (term === asked.term) return asked.written;
    const found = words.find(({ terms, whole }) => whole === term || terms.includes(term));
    return `${asked.written} → ${found?.written ?? term}`;
  };
  const shares = new Map<string, number>();
  for (const earning of earnings) shares.set(reasonOf(earning), (shares.get(reasonOf(earning)) ?? 0) + earning.match);
  if (meaning > 0) shares.set("similar meaning", meaning);

  const earned = totalOf(earnings) + meaning;
  const earnedScore = scoreOf(match < EXACT_NAME ? match : earned);
  const parts = [...shares]
    .map(([reason, share]) => ({ reason, points: Math.round((10 * earnedScore * share) / earned) / 10 }))
    .filter(({ points }) => points > 0)
    .sort((one, other) => other.points - one.points);
  if (match >= EXACT_NAME) {
    parts.unshift({ reason: match >= EXACT_IDENTIFIER ? "exact identifier" : "exact name", points: 100 - earnedScore });
  }
  if (finalMatch < match) {
    parts.push({
      reason: `${copiesAbove} near-copies from this site rank higher`,
      points: scoreOf(finalMatch) - scoreOf(match),
    });
  }
  return parts;
}
