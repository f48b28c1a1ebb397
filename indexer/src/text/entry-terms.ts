import type { IndexedEntry, Operation } from "#protocol/entry";
import { asObject, asTexts } from "#protocol/json";
import { wordsOf } from "./words.js";

/** What a text is worth to the ranker. Strengths and lengths are in halves of a described word. */
export interface Analysis {
  strengths: Map<string, number>;
  length: number;
}

interface Field {
  texts: string[];
  weight: number;
}

export const WORD_STRENGTH = 2;
export const MOST_STRENGTH = 15;
const NAME = 4;
const DETAIL = 1;
const LONGEST_TEXT = 10_000;

/** The term for two words side by side. */
export function pairOf(first: string, second: string): string {
  return `&${first}&${second}`;
}

export function isPair(term: string): boolean {
  return term.startsWith("&");
}

export function analyseEntry(entry: IndexedEntry): Analysis {
  return analyse(fieldsOf(entry));
}

/** The texts of an entry that are searched. */
export function textsOf(entry: IndexedEntry): string[] {
  return fieldsOf(entry).flatMap(({ texts }) => texts);
}

function fieldsOf(entry: IndexedEntry): Field[] {
  const operations = entry.ardex.operations ?? [];
  return [
    { weight: NAME, texts: [entry.displayName] },
    { weight: WORD_STRENGTH, texts: [entry.description, entry.representativeQueries].flatMap(asTexts) },
    { weight: WORD_STRENGTH, texts: [entry.tags, entry.capabilities].flatMap(asTexts) },
    { weight: WORD_STRENGTH, texts: operations.map(({ name }) => name) },
    { weight: WORD_STRENGTH, texts: operations.flatMap(describingTexts) },
    { weight: DETAIL, texts: operations.flatMap(parameterTexts) },
  ];
}

export function analyseOperation(operation: Operation): Analysis {
  return analyse([
    { weight: NAME, texts: [operation.name] },
    { weight: WORD_STRENGTH, texts: describingTexts(operation) },
    { weight: DETAIL, texts: parameterTexts(operation) },
  ]);
}

function describingTexts({ description, tags, examples }: Operation): string[] {
  return [description, tags, examples].flatMap(asTexts);
}

function parameterTexts({ parameters, inputSchema }: Operation): string[] {
  const properties = Object.values(asObject(inputSchema?.properties)).map(asObject);
  return [parameters, ...properties.flatMap((property) => [property.description, property.enum])].flatMap(asTexts);
}

/** A term counts once a field while every word adds to the length, so repeating one can only cost rank. */
function analyse(fields: Field[]): Analysis {
  const strengths = new Map<string, number>();
  const seen = new Set<string>();
  let length = 0;
  for (const { texts, weight } of fields) {
    const terms = new Set<string>();
    for (const text of texts) {
      if (seen.has(text)) continue;
      seen.add(text);
      let before: string | undefined;
      for (const word of wordsOf(text.slice(0, LONGEST_TEXT))) {
        for (const term of word.terms) {
          terms.add(term);
          if (before && weight > DETAIL) strengths.set(pairOf(before, term), WORD_STRENGTH);
          before = term;
        }
        if (word.whole) terms.add(word.whole);
        for (const character of word.characters ?? []) terms.add(character);
        length += weight * word.terms.length;
      }
    }
    for (const term of terms) strengths.set(term, Math.min(MOST_STRENGTH, (strengths.get(term) ?? 0) + weight));
  }
  return { strengths, length };
}
