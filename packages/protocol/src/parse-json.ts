import { printParseErrorCode, visit } from "jsonc-parser";
import type { Finding } from "./finding.js";
import { protocolFinding } from "./findings.js";
import { quote } from "./text.js";

export type Parsed = { value: unknown } | { finding: Finding };

export interface ParseOptions {
  url?: string;
  maxDepth: number;
}

const CAUSES: Record<string, string> = {
  InvalidSymbol: "text that is not in double quotes",
  InvalidNumberFormat: "a malformed number",
  PropertyNameExpected: "a member name in double quotes is expected (is there a trailing comma?)",
  ValueExpected: "a value is expected (is there a trailing comma?)",
  ColonExpected: "a colon is expected",
  CommaExpected: "a comma is expected",
  CloseBraceExpected: "an object is not closed",
  CloseBracketExpected: "an array is not closed",
  EndOfFileExpected: "more text follows the value",
  InvalidCommentToken: "a comment",
  UnexpectedEndOfString: "a string is not closed on its line",
  UnexpectedEndOfNumber: "a malformed number",
  InvalidUnicode: "a malformed \\u escape",
  InvalidEscapeCharacter: "an unknown escape in a string",
  InvalidCharacter: "a control character in a string",
};

export function parseJson(text: string, { url, maxDepth }: ParseOptions): Parsed {
  if (isHtml(text)) {
    return { finding: protocolFinding("html-instead-of-json", "The answer is an HTML page, not JSON", { url }) };
  }
  if (textNestsDeeper(text, maxDepth)) return { finding: tooDeep(maxDepth, url) };
  try {
    return { value: JSON.parse(text) };
  } catch {
    return { finding: explainSyntax(text, url) };
  }
}

export function isHtml(text: string): boolean {
  return /^\s*<(?!\?xml)[!a-z]/i.test(text) || (/^\s*</.test(text) && /<html[\s>]/i.test(text.slice(0, 1024)));
}

export function tooDeep(maxDepth: number, url?: string): Finding {
  return protocolFinding("too-deep", `Values are nested more than ${maxDepth} levels deep`, { url });
}

/** For a value that did not come through `parseJson`. It recurses no further than `maxDepth`. */
export function nestsDeeper(value: unknown, maxDepth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((member) => nestsDeeper(member, maxDepth - 1));
}

/** Runs before parsing, so that millions of brackets allocate nothing. */
function textNestsDeeper(text: string, maxDepth: number): boolean {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > maxDepth) return true;
  }
  return false;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** `JSON.parse` names neither the line nor, often, the position. */
function explainSyntax(text: string, url?: string): Finding {
  if (!text.trim()) return protocolFinding("invalid-json", "The document is empty", { url });
  let finding = protocolFinding("invalid-json", "The document is not valid JSON", { url });
  const firstError = new Error("stop at the first error");
  try {
    const onError = (code: number, offset: number, _length: number, line: number, column: number): never => {
      const rest = text.slice(offset, offset + 30).split(/[\r\n]/)[0];
      const cause = rest ? `${CAUSES[printParseErrorCode(code)]}, at ${quote(rest)}` : "the document ends too early";
      const message = `Invalid JSON at line ${line + 1}, column ${column + 1}: ${cause}`;
      finding = protocolFinding("invalid-json", message, { url, line: line + 1 });
      throw firstError;
    };
    visit(text, { onError }, { disallowComments: true });
  } catch (error) {
    if (error !== firstError) throw error;
  }
  return finding;
}
