import { stem } from "porter2";
import { STOP_WORDS } from "./stop-words.js";

/** One written word, as index terms. */
interface Word {
  written: string;
  /** What it reads as: `getWeather` is `get` and `weather`, and unspaced script is overlapping pairs of characters. */
  terms: string[];
  /** The term for a compound left whole, so that `GitHub` and `github` meet. */
  whole?: string;
  /** The single characters of a run of Chinese, since one alone can be a word. */
  characters?: string[];
}

const UNSPACED =
  "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, "u");
const WORD = new RegExp(
  `[[${UNSPACED}]&&[\\p{L}\\p{M}]]{1,200}|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]{1,200}(?:(?:\\+\\+|#|['’]\\p{Ll}{1,2})(?![a-zA-Z]))?`,
  "gv",
);
const ASCII_WORD = /[a-zA-Z0-9]{1,200}(?:(?:\+\+|#|'[a-z]{1,2})(?![a-zA-Z]))?/g;
const PART_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/u;
const ELISION = /(?<![\p{L}\p{N}])[ldLD]['’](?=\p{L})/gu;
/** Accents, Hebrew and Arabic vowel points, the Arabic stretch mark, and invisible characters. */
const DECORATION =
  /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]|\u0640|\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  ة: "ه",
  ى: "ي",
};
const CYRILLIC_ENDING =
  /(?<=\p{sc=Cyrillic}{3})(?:[аяыи]ми|[ое]го|[ое]му|[ое]в|[аяыи]х|[аяоеыи]м|[аеиоуыьюяіє]{1,2})$/u;
const ARABIC_ARTICLE = /^(?:[وبكف]?ال|لل)(?=.{2})/;
const CAPITAL_NAMES = new Set(["US", "IT", "WHO"]);
const LONGEST_TERM = 40;
const REMEMBERED_WORDS = 50_000;

const remembered = new Map<string, Word>();

export function wordsOf(text: string): Word[] {
  const written = isAscii(text) ? text.match(ASCII_WORD) : withoutDecoration(text).replace(ELISION, "").match(WORD);
  return written?.map(recall) ?? [];
}

/** A name as it is compared and sorted: without case, accents or spare space. */
export function plainName(text: string): string {
  return lowerCase(withoutDecoration(text))
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, " ")
    .trim();
}

function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

function withoutDecoration(text: string): string {
  return text.normalize("NFKD").replace(DECORATION, "").normalize("NFC");
}

function lowerCase(text: string): string {
  return text.toLowerCase().replace(/[ßæœøłđıςةى]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function recall(written: string): Word {
  let word = remembered.get(written);
  if (!word) {
    if (remembered.size >= REMEMBERED_WORDS) remembered.clear();
    // A match is a view of the whole text, which remembering it would keep alive.
    const copy = Buffer.from(written).toString();
    word = { written: copy, ...(UNSPACED_START.test(copy) ? readUnspaced(copy) : readSpaced(copy)) };
    remembered.set(copy, word);
  }
  return word;
}

function readUnspaced(run: string): Omit<Word, "written"> {
  const characters = [...run];
  if (characters.length === 1) return { terms: characters };
  return {
    terms: characters.slice(1).map((character, before) => characters[before] + character),
    characters: characters.filter((character) => /\p{sc=Han}/u.test(character)),
  };
}

function readSpaced(written: string): Omit<Word, "written"> {
  if (/n['’]t$/.test(written)) return { terms: [] };
  const bare = written.replace(/['’].*/, "");
  const parts = bare.split(PART_BOUNDARY);
  const terms = parts.flatMap((part) => termOf(part) ?? []);
  return parts.length === 1 ? { terms } : { terms, whole: termOf(bare) };
}

function termOf(part: string): string | undefined {
  const word = lowerCase(part);
  if (STOP_WORDS.has(word) && !CAPITAL_NAMES.has(part)) return undefined;
  const root = /^[a-z]+$/.test(word) ? stem(word) : word.replace(CYRILLIC_ENDING, "").replace(ARABIC_ARTICLE, "");
  return [...root].slice(0, LONGEST_TERM).join("");
}
