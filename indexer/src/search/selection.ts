import type { Admission } from "#protocol/admission";
import { isAllowedHost } from "#protocol/admission";
import { AUTHORITIES } from "#protocol/entry";
import type { Condition } from "../filter/conditions.js";
import { unindexedBranch } from "../filter/facts.js";
import type { Mirror } from "./memory/mirror.js";
import type { Rows } from "./memory/rows.js";

export type Allows = (slot: number) => boolean;

/** The operator's admission rules, as the filter that every read carries. */
export function admissionConditions(admission: Admission): Condition[] {
  const { authority, signature, allow } = admission;
  const conditions: Condition[] = [];
  const require = (path: string, alternatives: Partial<Condition>): void => {
    conditions.push({ path, key: `admitted ${path}`, texts: new Set(), bounds: [], tests: [], ...alternatives });
  };
  if (authority)
    require("ardex.authority", { texts: new Set(AUTHORITIES.slice(0, AUTHORITIES.indexOf(authority) + 1)) });
  if (signature) require("ardex.signature", { texts: new Set(["verified"]) });
  if (allow?.length) require("publisher", { tests: [(host): boolean => isAllowedHost(admission, host)] });
  return conditions;
}

/** Every live row that passes the conditions. */
export function selectEvery({ rows, masks }: Mirror, conditions: Condition[]): Allows {
  const isCostly = ({ path }: Condition): number => Number(unindexedBranch(path) !== undefined);
  const sets = conditions.toSorted((one, other) => isCostly(one) - isCostly(other)).map((one) => masks.of(one));
  const { live } = rows;
  return (slot: number): boolean => {
    if (!live[slot]) return false;
    for (const set of sets) if (!set.has(slot)) return false;
    return true;
  };
}

/** Of each identifier's versions that pass, the latest; or all of them when a condition asks for versions. */
export function selectLatest(mirror: Mirror, conditions: Condition[]): Allows {
  const passes = selectEvery(mirror, conditions);
  const { latest } = mirror.rows;
  if (conditions.some(({ path }) => path === "version")) return passes;
  if (conditions.length === 0) return (slot: number): boolean => latest[slot] === 1 && passes(slot);
  return (slot: number): boolean =>
    passes(slot) && (latest[slot] === 1 || mirror.versions.around(slot).find(passes) === slot);
}

export function slotsWhere({ size }: Rows, allows: Allows): Int32Array {
  const slots = new Int32Array(size);
  let count = 0;
  for (let slot = 0; slot < size; slot++) if (allows(slot)) slots[count++] = slot;
  return slots.subarray(0, count);
}
