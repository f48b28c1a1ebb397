import { type Alias, isAlias, isMap, isScalar, isSeq, type Node, type YAMLMap } from "yaml";
import { isObject, type JsonObject } from "#protocol/json";
import { quote } from "#protocol/text";

interface AliasFault {
  code: "invalid-yaml" | "yaml-alias-bomb";
  message: string;
  offset: number;
}

interface Conversion {
  anchors: Map<string, { value: unknown; size: number }>;
  /** So far, with every alias written out. */
  size: number;
  largest: number;
  fault?: AliasFault;
}

/**
 * A document's nodes as JSON data, in which aliases share their anchor's value. The library's own conversion searches
 * all anchors for each alias and again for each merge, so that a small file can take it hours.
 */
export function dataOf(root: unknown, largest: number): { value: unknown } | AliasFault {
  const conversion: Conversion = { anchors: new Map(), size: 0, largest };
  const value = convert(root, conversion);
  return conversion.fault ?? { value };
}

function convert(node: unknown, conversion: Conversion): unknown {
  if (conversion.fault) return null;
  if (isAlias(node)) return resolve(node, conversion);
  if (!isScalar(node) && !isSeq(node) && !isMap(node)) return null;
  // Endless until the node ends, for an alias inside its own anchor.
  const anchored = { value: null as unknown, size: Infinity };
  if (node.anchor) conversion.anchors.set(node.anchor, anchored);
  const sizeBefore = conversion.size++;
  anchored.value = contentOf(node, conversion);
  anchored.size = conversion.size - sizeBefore;
  return anchored.value;
}

function contentOf(node: Node, conversion: Conversion): unknown {
  if (isSeq(node)) return node.items.map((item) => convert(item, conversion));
  if (isMap(node)) return objectOf(node, conversion);
  const value = isScalar(node) ? node.value : null;
  conversion.size += String(value).length;
  return typeof value === "number" && !Number.isFinite(value) ? null : value;
}

function objectOf({ items }: YAMLMap, conversion: Conversion): JsonObject {
  const members = new Map<string, unknown>();
  for (const { key, value: node } of items) {
    const name = convert(key, conversion);
    const value = convert(node, conversion);
    if (name === "<<" && isScalar(key) && key.type === "PLAIN") merge(value, members);
    // `version: 1.10` is not 1.1.
    else if (name === "version" && typeof value === "number" && isScalar(node)) members.set(name, node.source);
    // JSON has no place for a key that is a list or map, as an unquoted {{placeholder}} is.
    else if (typeof name !== "object") members.set(String(name), value);
  }
  return Object.fromEntries(members);
}

function merge(sources: unknown, members: Map<string, unknown>): void {
  for (const source of [sources].flat().filter(isObject)) {
    for (const [name, value] of Object.entries(source)) if (!members.has(name)) members.set(name, value);
  }
}

function resolve({ source, range }: Alias, conversion: Conversion): unknown {
  const anchored = conversion.anchors.get(source);
  conversion.size += anchored?.size ?? 0;
  if (anchored && conversion.size <= conversion.largest) return anchored.value;
  const offset = range?.[0] ?? 0;
  conversion.fault = anchored
    ? { code: "yaml-alias-bomb", message: "The YAML's aliases are circular, or expand to too much", offset }
    : { code: "invalid-yaml", message: `Invalid YAML: the alias ${quote(source)} has no anchor before it`, offset };
  return null;
}
