import { ENTRY_SCHEMA } from "../entry-schema.js";
import type { JsonObject } from "../json.js";

const KNOWN = new Map(Object.keys(ENTRY_SCHEMA.properties).map((member) => [member.toLowerCase(), member]));

/** Other names for a member, best first. They are read only when the member itself is absent. */
const ALIASES: [member: string, aliases: string[]][] = [
  ["identifier", ["id", "urn"]],
  ["displayName", ["title", "name"]],
  ["type", ["mediatype", "mimetype", "contenttype"]],
  ["url", ["href", "uri"]],
  ["data", ["inline"]],
];

/** In lower case, because some clients' JSON decoders ignore case. */
const RESERVED = new Set(["ardex", "score", "source", "__proto__"]);

export interface Respelled {
  /** Under ARD's names, without nulls and reserved members. */
  members: JsonObject;
  /** The publisher's name for each member that was renamed. */
  renamed: Map<string, string>;
  reserved: string[];
  nulls: string[];
}

export function respell(raw: JsonObject): Respelled {
  const result: Respelled = { members: {}, renamed: new Map(), reserved: [], nulls: [] };
  const { members, renamed } = result;
  const others: string[] = [];
  for (const key of Object.keys(raw)) {
    const value = raw[key];
    // JSON writes a number that overflowed as null.
    if (value === null || (typeof value === "number" && !Number.isFinite(value))) result.nulls.push(key);
    else if (Object.hasOwn(ENTRY_SCHEMA.properties, key)) members[key] = value;
    else if (RESERVED.has(key.toLowerCase())) result.reserved.push(key);
    else others.push(key);
  }
  if (others.length === 0) return result;

  const rename = (key: string | undefined, member: string | undefined): void => {
    if (key === undefined || member === undefined || members[member] !== undefined) return;
    members[member] = raw[key];
    renamed.set(member, key);
  };
  for (const key of others) rename(key, KNOWN.get(fold(key)));
  for (const [member, aliases] of ALIASES) {
    // Beside "data", an "href" may mean anything.
    if ((member === "url" || member === "data") && (members.url ?? members.data) !== undefined) continue;
    for (const alias of aliases) rename(keyLike(others, alias), member);
  }
  const used = new Set(renamed.values());
  for (const key of others) {
    if (!used.has(key) && !KNOWN.has(key.toLowerCase())) members[key] = raw[key];
  }
  return result;
}

/** The key that spells a lower-case name, in any letter case and with or without `_` and `-`. */
export function keyLike(keys: string[], name: string): string | undefined {
  return keys.includes(name) ? name : keys.find((key) => fold(key) === name);
}

function fold(key: string): string {
  return key.toLowerCase().replace(/(?<=.)[_-]/g, "");
}
