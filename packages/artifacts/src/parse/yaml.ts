import { Composer, type CST, type Document, isAlias, isCollection, isPair, isScalar, Lexer, Parser } from "yaml";
import type { Finding } from "#protocol/finding";
import { protocolFinding } from "#protocol/findings";
import { messageOf } from "#protocol/json";
import { nestsDeeper, type Parsed, type ParseOptions, tooDeep } from "#protocol/parse-json";
import { clip } from "#protocol/text";
import { artifactFinding } from "../findings.js";

/** The library looks each alias up in a list of all anchors and aliases. */
const MOST_ANCHORS_AND_ALIASES = 10_000;
/** An API description of 4 MB has about two thirds as many. Each costs microseconds and a hundred bytes or more. */
const MOST_LEXEMES = 1_000_000;
const MOST_GROWTH = 20;
const LARGEST_EXPANSION = 16 * 1024 * 1024;

// The check for repeated keys takes quadratic time. Tags such as !!binary would give values that are not JSON.
const OPTIONS = {
  schema: "core",
  merge: true,
  uniqueKeys: false,
  resolveKnownTags: false,
  logLevel: "silent",
} as const;

/** Whether the first line that says anything is `key:` or `- key:`. It keeps prose away from the parser. */
export function resemblesYaml(text: string): boolean {
  const line = text
    .slice(0, 16_384)
    .split("\n")
    .find((candidate) => !/^\s*(?:$|#|%|---)/.test(candidate));
  return /^ *(?:- +)?["']?[\w$@.-]+["']? *:(?:\s|$)/.test(line ?? "");
}

/** The first document in the text, as plain JSON data. */
export function parseYaml(text: string, { url, maxDepth }: ParseOptions): Parsed {
  const tokens = tokensOf(text, { url, maxDepth });
  if (!Array.isArray(tokens)) return { finding: tokens };
  try {
    const document = compose(tokens, text.length);
    const [error] = document?.errors ?? [];
    if (error) {
      const line = text.slice(0, error.pos[0]).split("\n").length;
      const message = `Invalid YAML at line ${line}: ${clip(error.message, 200)}`;
      return { finding: artifactFinding("invalid-yaml", message, { url, line }) };
    }
    const largest = Math.min(LARGEST_EXPANSION, MOST_GROWTH * text.length);
    if (expandedSize(document?.contents, { sizes: new Map(), count: 0 }) > largest) {
      const message = "The YAML's aliases are circular, too many, or expand to too much";
      return { finding: artifactFinding("yaml-alias-bomb", message, { url }) };
    }
    const value: unknown = document?.toJS({ maxAliasCount: -1 });
    return nestsDeeper(value, maxDepth) ? { finding: tooDeep(maxDepth, url) } : { value };
  } catch (error) {
    return { finding: artifactFinding("invalid-yaml", `Invalid YAML: ${clip(messageOf(error), 200)}`, { url }) };
  }
}

/** Depth must be known before the recursive stages run. */
function tokensOf(text: string, { url, maxDepth }: ParseOptions): CST.Token[] | Finding {
  let lexemes = 0;
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > maxDepth + 2) return tooDeep(maxDepth, url);
    if (++lexemes > MOST_LEXEMES) {
      return protocolFinding("too-large", "The YAML has too many values to read", { url, fix: "Publish it as JSON." });
    }
    if (tokens.at(-1)?.type === "document" || tokens.at(-2)?.type === "document") return tokens;
  }
  return [...tokens, ...parser.end()];
}

function compose(tokens: CST.Token[], length: number): Document.Parsed | undefined {
  const { stackTraceLimit } = Error;
  // The library makes an Error of every fault, and a stack trace is most of the cost of one.
  Error.stackTraceLimit = 0;
  try {
    const [document] = new Composer(OPTIONS).compose(tokens, true, length);
    return document;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The size with every alias written out, found without writing any out. */
function expandedSize(node: unknown, anchors: { sizes: Map<string, number>; count: number }): number {
  if (isPair(node)) {
    keepVersionAsWritten(node.key, node.value);
    return expandedSize(node.key, anchors) + expandedSize(node.value, anchors);
  }
  if (isAlias(node))
    return ++anchors.count > MOST_ANCHORS_AND_ALIASES ? Infinity : (anchors.sizes.get(node.source) ?? 1);
  if (!isScalar(node) && !isCollection(node)) return 1;
  if (node.anchor) {
    anchors.count++;
    // Until it ends, so that an alias inside its own anchor counts as endless.
    anchors.sizes.set(node.anchor, Infinity);
  }
  let size = isScalar(node) ? String(node.value).length + 1 : 1;
  if (isCollection(node)) for (const item of node.items) size += expandedSize(item, anchors);
  if (node.anchor) anchors.sizes.set(node.anchor, size);
  return size;
}

/** `version: 1.10` is not 1.1. */
function keepVersionAsWritten(key: unknown, value: unknown): void {
  if (isScalar(key) && key.value === "version" && isScalar(value) && typeof value.value === "number") {
    value.value = value.source;
  }
}
