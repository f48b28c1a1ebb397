import { type JSONPath, visit } from "jsonc-parser";
import type { Finding } from "./finding.js";
import { pointer } from "./pointer.js";

/**
 * Sets `line` on findings about one JSON document, from their `path`. A member that is missing gets its parent's line.
 * Findings that have a line, and text that is not JSON, are left as they are.
 */
export function addLines(findings: Finding[], text: string): Finding[] {
  const pathsOf = ({ path, line }: Finding): string[] => (path === undefined || line ? [] : withAncestors(path));
  const wanted = new Set(findings.flatMap(pathsOf));
  if (wanted.size === 0 || !/^\s*[[{]/.test(text)) return findings;
  const lines = findLines(text, wanted);
  return findings.map((finding) => {
    const line = pathsOf(finding)
      .map((path) => lines.get(path))
      .findLast(Boolean);
    return line ? { ...finding, line } : finding;
  });
}

function withAncestors(path: string): string[] {
  return path.split("/").map((_, index, keys) => keys.slice(0, index + 1).join("/"));
}

function findLines(text: string, wanted: Set<string>): Map<string, number> {
  const lines = new Map<string, number>();
  // Returning false skips all that the value holds.
  const onValue = (_offset: number, _length: number, line: number, _column: number, keys: () => JSONPath): boolean => {
    const path = pointer("", ...keys());
    if (wanted.has(path)) lines.set(path, line + 1);
    return wanted.has(path);
  };
  try {
    visit(text, {
      onObjectBegin: onValue,
      onArrayBegin: onValue,
      onLiteralValue: (_, ...place) => onValue(...place),
      // Without these, the visitor never learns that a skipped value has ended.
      onObjectEnd: () => {},
      onArrayEnd: () => {},
    });
  } catch (error) {
    // The visitor recurses. Text too deep for it has its own finding, and the others can do without lines.
    if (!(error instanceof RangeError)) throw error;
  }
  return lines;
}
