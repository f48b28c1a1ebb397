import type { Finding, Severity } from "#protocol/finding";
import { protocolFinding } from "#protocol/findings";
import { clip } from "#protocol/text";

const MOST_OF_ONE_CODE = 50;
const MOST_FINDINGS = 250;
export const LONGEST_TEXT = 1000;
const SEVERITIES: Severity[] = ["error", "warning", "info"];

/** A whole report's findings, from any number of documents: without repeats, and bounded in number and length. */
export class FindingList {
  readonly #kept = new Map<string, Finding>();
  readonly #counts = new Map<string, number>();
  #leftOut = 0;

  add(finding: Finding): void {
    const kind = `${finding.severity} ${finding.code}`;
    const count = this.#counts.get(kind) ?? 0;
    if (count >= MOST_OF_ONE_CODE) {
      this.#leftOut++;
      return;
    }
    const short = { ...finding };
    for (const member of ["message", "fix", "url", "path"] as const) {
      const text = finding[member];
      if (text !== undefined) short[member] = clip(text, LONGEST_TEXT);
    }
    const key = [kind, short.url, short.path, short.line, short.message].join("\n");
    if (this.#kept.has(key)) return;
    this.#kept.set(key, short);
    this.#counts.set(kind, count + 1);
  }

  addAll(findings: Iterable<Finding>): void {
    for (const finding of findings) this.add(finding);
  }

  /** The most severe first. */
  list(): Finding[] {
    const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
    const findings = [...this.#kept.values()].sort((one, other) => rank(one) - rank(other));
    const leftOut = this.#leftOut + findings.splice(MOST_FINDINGS).length;
    if (leftOut > 0) findings.push(protocolFinding("more-findings", `${leftOut} more findings are not shown.`));
    return findings;
  }
}
