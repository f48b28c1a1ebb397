import type { Filter } from "#protocol/api";
import { InputError } from "#protocol/errors";
import { AUTHORITY_VERDICTS, HEALTH_VERDICTS, KINDS, PROTOCOLS, SIGNATURE_VERDICTS } from "../parts/words.js";

export const PAGE_SIZE = 10;
export const LAST_PAGE = 100;

export interface Field {
  parameter: string;
  path: string;
  title: string;
  labels?: Map<string, string>;
  /** Other pages link to this filter, but it is not offered with counts. */
  linkOnly?: true;
}

export const FIELDS: Field[] = [
  { parameter: "kind", path: "ardex.kind", title: "Kind", labels: labels(KINDS, ({ many }) => many) },
  { parameter: "protocol", path: "ardex.endpoints.protocol", title: "Protocol", labels: labels(PROTOCOLS, String) },
  { parameter: "publisher", path: "publisher", title: "Publisher" },
  { parameter: "tag", path: "tags", title: "Tag" },
  { parameter: "authority", path: "ardex.authority", title: "Trust", labels: labels(AUTHORITY_VERDICTS, labelOf) },
  { parameter: "signature", path: "ardex.signature", title: "Signature", labels: labels(SIGNATURE_VERDICTS, labelOf) },
  { parameter: "health", path: "ardex.health", title: "Health", labels: labels(HEALTH_VERDICTS, labelOf) },
  { parameter: "auth", path: "ardex.auth", title: "Authentication" },
  { parameter: "pricing", path: "ardex.pricing.scheme", title: "Pricing" },
  { parameter: "source", path: "ardex.origin.source", title: "Source", linkOnly: true },
];

export interface Selection {
  field: Field;
  value: string;
}

/** What the visitor asked for. It lives in the URL, so any view can be shared. */
export interface Choice {
  text: string;
  selections: Selection[];
  /** Ranked results are paged by number. */
  page: number;
  /** A listing without text is paged by its last entry. */
  after?: string;
}

export function readChoice(parameters: URLSearchParams): Choice {
  const text = parameters.get("q")?.trim() ?? "";
  const page = Number(parameters.get("page") ?? 1);
  const selections = FIELDS.flatMap((field) =>
    [...new Set(parameters.getAll(field.parameter))].filter(Boolean).map((value) => ({ field, value })),
  );
  if (!Number.isInteger(page) || page < 1 || page > LAST_PAGE) {
    throw new InputError(`The page must be a number from 1 to ${LAST_PAGE}`);
  }
  return { text, selections, page, after: parameters.get("after") ?? undefined };
}

export function parametersOf({ text, selections, page = 1, after }: Partial<Choice>): URLSearchParams {
  const parameters = new URLSearchParams(text ? { q: text } : {});
  for (const { field, value } of selections ?? []) parameters.append(field.parameter, value);
  if (page > 1) parameters.set("page", String(page));
  if (after) parameters.set("after", after);
  return parameters;
}

export function isSelected({ selections }: Choice, { field, value }: Selection): boolean {
  return selections.some((other) => other.field === field && other.value === value);
}

/** The first page, with this filter switched on or off. */
export function toggled(choice: Choice, selection: Selection): URLSearchParams {
  const others = choice.selections.filter(({ field, value }) => field !== selection.field || value !== selection.value);
  const selections = isSelected(choice, selection) ? others : [...others, selection];
  return parametersOf({ text: choice.text, selections });
}

export function filterOf(selections: Selection[]): Filter {
  const filter: Record<string, string[]> = {};
  for (const { field, value } of selections) filter[field.path] = [...(filter[field.path] ?? []), value];
  return filter;
}

export function labelFor({ field, value }: Selection): string {
  return field.labels?.get(value) ?? value;
}

function labels<T>(table: Record<string, T>, label: (row: T) => string): Map<string, string> {
  return new Map(Object.entries(table).map(([value, row]) => [value, label(row)]));
}

function labelOf({ label }: { label: string }): string {
  return label;
}
