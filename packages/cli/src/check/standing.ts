import type { IndexedEntry } from "#protocol/entry";

export interface Rival {
  identifier: string;
  displayName: string;
  score: number;
}

/** Where an entry comes for one of its own `representativeQueries`. */
export interface Standing {
  identifier: string;
  query: string;
  /** The index holds the entry; otherwise this is where it would come. */
  listed: boolean;
  /** From 1. Absent when the entry does not match, or is not among the first `DEPTH`. */
  rank?: number;
  score: number;
  /** The first few results above it. */
  beatenBy: Rival[];
}

/** The best results for the text, as they would be if the index held `entry` and the rest of its source's `entries`. */
export type Contest = (
  text: string,
  entry: IndexedEntry,
  entries: IndexedEntry[],
) => Promise<{ results: Rival[]; listed: boolean }>;

export const DEPTH = 50;
const RIVALS_SHOWN = 3;
/** Each one may be a request to somebody's registry. */
const MOST_QUERIES = 200;

export async function standingsOf(entries: IndexedEntry[], contest: Contest): Promise<Standing[]> {
  const trials = entries.flatMap((entry) => (entry.representativeQueries ?? []).map((query) => ({ entry, query })));
  const standings: Standing[] = [];
  for (const { entry, query } of trials.slice(0, MOST_QUERIES)) {
    const { identifier } = entry;
    const { results, listed } = await contest(query, entry, entries);
    const position = results.findIndex((result) => result.identifier === identifier);
    standings.push({
      identifier,
      query,
      listed,
      rank: position >= 0 && position < DEPTH ? position + 1 : undefined,
      score: results[position]?.score ?? 0,
      beatenBy: results.slice(0, position < 0 ? RIVALS_SHOWN : Math.min(position, RIVALS_SHOWN)),
    });
  }
  return standings;
}
