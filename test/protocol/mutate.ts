import fc from "fast-check";

const AWKWARD = [
  null,
  "",
  " ",
  0,
  -1,
  true,
  [],
  {},
  [null],
  [[]],
  [{}],
  "\ud800",
  "x".repeat(9000),
  "../a",
  "javascript:x",
  "https://",
  "http://[::1]/",
  "urn:ai:a.example:b",
  "{a}",
  "2026-13-45",
  { $ref: "#" },
  { $ref: "#/%" },
  { toString: 1, valueOf: 1 },
];
const NAMES = ["__proto__", "constructor", "toString", "URL", "id", "name", "data", "$ref", "type", "a/b", ""];

/** Plain JSON, as a parser would give it. */
export const anyJson = fc.oneof(fc.constantFrom<unknown>(...AWKWARD), fc.jsonValue({ maxDepth: 3 })).map(copy);

function copy(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

function containersIn(value: unknown): object[] {
  return typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(containersIn)] : [];
}

/** A valid document with a few members replaced, removed or added, anywhere in it. */
export function mutated(document: object): fc.Arbitrary<unknown> {
  const edit = fc.record({
    place: fc.nat(),
    member: fc.nat(),
    action: fc.nat(3),
    name: fc.constantFrom(...NAMES),
    value: anyJson,
  });
  return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) => {
    const result = copy(document);
    for (const { place, member, action, name, value } of edits) {
      const containers = containersIn(result);
      const container = containers[place % containers.length] as object;
      const keys = Object.keys(container);
      const key = (action === 0 ? undefined : keys[member % keys.length]) ?? name;
      if (action === 1) Reflect.deleteProperty(container, key);
      else
        Object.defineProperty(container, key, {
          value: copy(value),
          enumerable: true,
          configurable: true,
          writable: true,
        });
    }
    return copy(result);
  });
}
