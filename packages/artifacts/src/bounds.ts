import type { JsonObject } from "#protocol/json";
import { LONGEST } from "#protocol/repair/values";
import { clip } from "#protocol/text";
import type { Profile } from "./profile.js";

const LONGEST_TEXT = 2000;
const MOST_ITEMS = 100;

/** A copy with texts and lists cut to size, and without members that are undefined or empty lists. */
export function bounded<T>(value: T): T {
  if (typeof value === "string") return clip(value, LONGEST_TEXT) as T;
  if (Array.isArray(value)) return value.slice(0, MOST_ITEMS).map(bounded) as T;
  if (typeof value !== "object" || value === null) return value;
  const copy: JsonObject = {};
  for (const key in value) {
    const member = value[key];
    if (member !== undefined && !(Array.isArray(member) && member.length === 0)) copy[key] = bounded(member);
  }
  return copy as T;
}

/** What fills an entry obeys an entry's limits. Operations were bounded as they were read. */
export function boundedProfile({ facts: { operations, ...facts }, description, ...rest }: Profile): Profile {
  const profile: Profile = bounded({ ...rest, facts });
  if (profile.name) profile.name = clip(profile.name, LONGEST.displayName);
  if (profile.version) profile.version = clip(profile.version, LONGEST.version);
  if (profile.tags) profile.tags = profile.tags.map((tag) => clip(tag, LONGEST.item));
  if (profile.examples) profile.examples = profile.examples.map((example) => clip(example, LONGEST.item));
  if (description) profile.description = clip(description, LONGEST.description);
  if (operations?.length) profile.facts.operations = operations;
  return profile;
}
