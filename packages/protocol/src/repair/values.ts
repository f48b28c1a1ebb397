import { asObject, firstText, isObject } from "../json.js";
import { clip } from "../text.js";

/** In characters. `item` is one text in a list. */
export const LONGEST = { displayName: 256, description: 8000, version: 128, item: 1000 } as const;
export const MOST_ITEMS = { tags: 100, capabilities: 1000, representativeQueries: 50 } as const;

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?$/i;
const MAIL_TIME = /^(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC|[+-]\d{4})$/;

/** Text, a number, or one language of a translated text. */
export function textOf(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  if (Array.isArray(value)) return value.find((item) => firstText(item))?.trim();
  if (!isObject(value)) return firstText(value);
  const language = Object.keys(value).find((key) => /^[a-z]{2}(?:-\w+)?$/.test(key) && key !== "id");
  return firstText(value["@value"], value.en, language && value[language]);
}

export function shortText(value: unknown, longest: number): string | undefined {
  const text = typeof value === "string" && value.trim() ? value : textOf(value);
  return text && clip(text, longest);
}

/** From a list of texts or named objects, a map of flags, or one text that `separator` divides. */
export function textsOf(value: unknown, most: number, separator?: RegExp): string[] | undefined {
  if (value === undefined) return undefined;
  const texts: string[] = [];
  for (const item of itemsOf(value, separator)) {
    const { name, id, text, query } = asObject(item);
    const found = shortText(firstText(name, id, text, query) ?? item, LONGEST.item);
    if (found !== undefined && texts.push(found) === most) break;
  }
  return texts.length > 0 || Array.isArray(value) ? texts : undefined;
}

function itemsOf(value: unknown, separator?: RegExp): unknown[] {
  if (Array.isArray(value)) return value;
  if (isObject(value)) return Object.keys(value).filter((key) => value[key]);
  return typeof value === "string" && separator ? value.split(separator).map((item) => item.trim()) : [value];
}

/** RFC 3339, from a date, a time with or without a zone (UTC is assumed), an HTTP date or a Unix time. */
export function timeOf(value: unknown): string | undefined {
  if (typeof value === "number") return value < 1e8 ? undefined : isoOf(value < 1e11 ? value * 1000 : value);
  const text = firstText(value) ?? "";
  if (MAIL_TIME.test(text)) return isoOf(Date.parse(text));
  const [, day, clock = "00:00", seconds = ":00", zoneHours, zoneMinutes = "00"] = ISO_TIME.exec(text) ?? [];
  // Date.parse rolls 30 February and 24:00 over.
  if (!day || !isoOf(Date.parse(`${day}T${clock}Z`))?.startsWith(day)) return undefined;
  const time = `${day}T${clock}${seconds}${zoneHours ? `${zoneHours}:${zoneMinutes}` : "Z"}`;
  return Number.isNaN(Date.parse(time)) ? undefined : time;
}

function isoOf(milliseconds: number): string | undefined {
  const date = new Date(milliseconds);
  return date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999 ? date.toISOString() : undefined;
}
