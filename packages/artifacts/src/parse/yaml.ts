import { Composer, type CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import type { Finding } from "#protocol/finding";
import { protocolFinding } from "#protocol/findings";
import { messageOf } from "#protocol/json";
import { nestsDeeper, type ParseOptions, tooDeep } from "#protocol/parse-json";
import { keysOfPointer } from "#protocol/pointer";
import { clip } from "#protocol/text";
import { artifactFinding } from "../findings.js";
import { dataOf } from "./yaml-data.js";

export type LineOf = (path: string) => number;
type ParsedYaml = { value: unknown; lineOf: LineOf } | { finding: Finding };

/** A terse API description of 4 MB has about three quarters as many. Each costs microseconds and a hundred bytes or more. */
const MOST_LEXEMES = 1_600_000;
const MOST_GROWTH = 20;
const LARGEST_EXPANSION = 16 * 1024 * 1024;

// The check for repeated keys takes quadratic time. Tags such as !!binary would give values that are not JSON.
const OPTIONS = {
  schema: "core",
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
export function parseYaml(text: string, { url, maxDepth }: ParseOptions): ParsedYaml {
  const lines = new LineCounter();
  const tokens = tokensOf(text, lines, { url, maxDepth });
  if (!Array.isArray(tokens)) return { finding: tokens };
  try {
    const { errors = [], contents } = compose(tokens, text.length) ?? {};
    const [error] = errors;
    if (error) {
      const { line } = lines.linePos(error.pos[0]);
      const message = `Invalid YAML at line ${line}: ${clip(error.message, 200)}`;
      return { finding: artifactFinding("invalid-yaml", message, { url, line }) };
    }
    const data = dataOf(contents, Math.min(LARGEST_EXPANSION, MOST_GROWTH * text.length));
    if ("code" in data) {
      return { finding: artifactFinding(data.code, data.message, { url, line: lines.linePos(data.offset).line }) };
    }
    if (nestsDeeper(data.value, maxDepth)) return { finding: tooDeep(maxDepth, url) };
    return { value: data.value, lineOf: (path: string): number => lines.linePos(offsetOf(contents, path)).line };
  } catch (error) {
    return { finding: artifactFinding("invalid-yaml", `Invalid YAML: ${clip(messageOf(error), 200)}`, { url }) };
  }
}

/** Depth must be known before the recursive stages run. */
function tokensOf(text: string, lines: LineCounter, { url, maxDepth }: ParseOptions): CST.Token[] | Finding {
  let lexemes = 0;
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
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

/** A member that is missing gets its parent's place. */
function offsetOf(root: unknown, path: string): number {
  let node = root;
  let offset = isNode(root) ? root.range?.[0] : 0;
  for (const key of keysOfPointer(path)) {
    const pair = isMap(node) ? node.items.findLast((item) => isScalar(item.key) && item.key.source === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0];
  }
  return offset ?? 0;
}
