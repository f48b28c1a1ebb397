import type { IndexedEntry, Operation } from "#protocol/entry";
import { type JsonObject, withoutBlanks } from "#protocol/json";
import { clip } from "#protocol/text";

const LONGEST_TEXT = 1000;
const LONGEST_LIST = 20;
const SHORT_MEMBER_BYTES = 128;
const OPERATIONS_MEMBER_BYTES = ',"operations":[]'.length;

const ESSENTIAL = new Set(["identifier", "displayName", "type", "url", "data", "version", "score", "source", "ardex"]);
const ESSENTIAL_FACTS = new Set(["kind", "authority", "origin", "endpoints"]);

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/**
 * A copy of at most `bytes`, still valid ARD, or undefined when even the essentials are too long. What a caller needs
 * to make a call (endpoints, then the first operations' input schemas) is the last to go.
 */
export function trimToFit<T extends IndexedEntry>(whole: T, bytes: number): T | undefined {
  const { operations = [], ...ardex } = whole.ardex;
  const entry: T = { ...whole, ardex };
  const share = Math.max(bytes / 4, bytes - sizeOf(operations) - OPERATIONS_MEMBER_BYTES);
  if (sizeOf(entry) > share) shortenTexts(entry);
  dropLargestMembers(entry, sizeOf(entry) - share, SHORT_MEMBER_BYTES);
  while (sizeOf(entry) > bytes / 2 && ardex.endpoints && ardex.endpoints.length > 1) {
    ardex.endpoints = ardex.endpoints.slice(0, ardex.endpoints.length / 2);
  }
  dropLargestMembers(entry, sizeOf(entry) - bytes, 0);
  if (sizeOf(entry) > bytes) delete ardex.endpoints;
  const room = bytes - sizeOf(entry);
  if (room < 0) return undefined;
  const kept = operationsWithin(operations, room - OPERATIONS_MEMBER_BYTES);
  if (kept.length > 0) entry.ardex.operations = kept;
  return entry;
}

/** As many whole members as fit. In a card, those are its name and addresses rather than its tools. */
export function smallestMembers(object: JsonObject, bytes: number): JsonObject {
  const sizes = Object.entries(object).map((member) => ({ name: member[0], size: sizeOf(member) }));
  const kept = new Set<string>();
  let room = bytes;
  for (const { name, size } of sizes.sort((one, other) => one.size - other.size)) {
    room -= size;
    if (room >= 0) kept.add(name);
  }
  return Object.fromEntries(Object.entries(object).filter(([name]) => kept.has(name)));
}

function shortenTexts(entry: IndexedEntry): void {
  entry.displayName = clip(entry.displayName, LONGEST_TEXT);
  if (entry.description) entry.description = clip(entry.description, LONGEST_TEXT);
  for (const member of ["tags", "capabilities", "representativeQueries"] as const) {
    if (entry[member]) entry[member] = entry[member].slice(0, LONGEST_LIST);
  }
}

/** Members go whole, since part of a trust manifest or of a publisher's own structure would mislead. */
function dropLargestMembers(entry: IndexedEntry, excess: number, sparedBytes: number): void {
  if (excess <= 0) return;
  const optional = (owner: object, essential: Set<string>): { owner: JsonObject; name: string; size: number }[] =>
    Object.entries(owner)
      .filter(([name, value]) => !essential.has(name) && value !== undefined)
      .map(([name, value]) => ({ owner: owner as JsonObject, name, size: sizeOf(name) + sizeOf(value) + 2 }));
  const members = [...optional(entry, ESSENTIAL), ...optional(entry.ardex, ESSENTIAL_FACTS)];
  const isDescription = (member: { name: string }): number => Number(member.name === "description");
  members.sort((one, other) => isDescription(one) - isDescription(other) || other.size - one.size);
  let left = excess;
  for (const member of members) {
    if (left <= 0) return;
    if (sparedBytes > 0 && (member.size <= sparedBytes || isDescription(member))) continue;
    delete member.owner[member.name];
    left -= member.size;
  }
}

/** Each operation in turn, in its fullest form that fits. Output schemas get only the room that is then left. */
function operationsWithin(operations: Operation[], bytes: number): Operation[] {
  const kept: Operation[] = [];
  let room = bytes;
  for (const operation of operations) {
    const form = shorterForms(operation).find((candidate) => sizeOf(candidate) < room);
    if (!form) break;
    kept.push(form);
    room -= sizeOf(form) + 1;
  }
  return kept.map((form, at) => {
    const growth = sizeOf(operations[at]) - sizeOf(form);
    if (growth > room) return form;
    room -= growth;
    return operations[at] ?? form;
  });
}

function shorterForms({ outputSchema: _, examples: __, ...operation }: Operation): Operation[] {
  const { name, id, method, path, parameters } = operation;
  const description = operation.description && clip(operation.description, LONGEST_TEXT);
  return [
    withoutBlanks({ ...operation, description }),
    withoutBlanks({ name, id, description, method, path, parameters }),
    { name: clip(name, LONGEST_TEXT) },
  ];
}
