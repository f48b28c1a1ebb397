import { asObject, isObject } from "#protocol/json";

/** Prefixes and terms, each with the IRI that it stands for. */
export type Context = ReadonlyMap<string, string>;

const ARD = "https://agenticresourcediscovery.org/ns#";
const BASE: Context = new Map([["ard", ARD]]);
const RENAMED = new Map([
  ["mediaType", "type"],
  ["id", "@id"],
]);
const LONGEST_IRI = 500;
const LITERAL_ROOTS = new Set(["trustManifest", "metadata", "data", "ardex"]);

/** Reads the inline parts of a JSON-LD `@context`. A remote one is never fetched. */
export function readContext(given: unknown): Context {
  if (given === undefined) return BASE;
  const context = new Map(BASE);
  for (const part of [given].flat()) {
    for (const [term, definition] of Object.entries(asObject(part))) {
      const iri = isObject(definition) ? definition["@id"] : definition;
      if (typeof iri === "string" && iri.length <= LONGEST_IRI && !term.startsWith("@")) context.set(term, iri);
    }
  }
  return context;
}

/** A key as the IRI that it stands for. ARD's own terms stay short. */
export function expandKey(key: string, context: Context): string {
  const defined = context.get(key) ?? key;
  const colon = defined.indexOf(":");
  const namespace = colon > 0 && !defined.startsWith("//", colon + 1) && context.get(defined.slice(0, colon));
  const iri = namespace ? namespace + defined.slice(colon + 1) : defined;
  return iri.startsWith(ARD) ? iri.slice(ARD.length) : iri;
}

export function expandRoot(key: string, context: Context): string {
  const term = expandKey(key, context);
  return RENAMED.get(term) ?? term;
}

/** Below these members, keys are plain JSON. */
export function isLiteralRoot(root: string): boolean {
  return LITERAL_ROOTS.has(root);
}

/** A filter key or facet field, in the form that `visitFacts` gives paths. */
export function expandPath(path: string, context: Context): string {
  const [first = "", ...rest] = (path.startsWith(ARD) ? path.slice(ARD.length) : path).split(".");
  const root = expandRoot(first, context);
  const isLiteral = isLiteralRoot(root) || rest[0]?.includes("/");
  return [root, ...(isLiteral ? rest : rest.map((key) => expandKey(key, context)))].join(".");
}
