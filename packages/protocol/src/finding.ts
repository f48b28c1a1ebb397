import { withoutBlanks } from "./json.js";

export type Severity = "error" | "warning" | "info";

export interface Finding {
  severity: Severity;
  code: string;
  message: string;
  fix?: string;
  url?: string;
  /** A JSON Pointer into the document at `url`. */
  path?: string;
  /** Where `path` is in that document, from 1. */
  line?: number;
  /** Ardex worked around it. */
  repaired?: true;
  /** The official ARD schema and stricter registries refuse it. */
  refusedByStrict?: true;
}

/** All that is the same for every finding of one code. The publisher's guide is checked against these tables. */
export interface FindingKind extends Pick<Finding, "severity" | "repaired" | "refusedByStrict"> {
  meaning: string;
  fix: string;
}

export type FindingDetails = Partial<Omit<Finding, "code" | "message">>;
export type MakeFinding<Code extends string> = (code: Code, message: string, details?: FindingDetails) => Finding;

export function findingMaker<Code extends string>(kinds: Record<Code, FindingKind>): MakeFinding<Code> {
  return (code, message, details = {}) => {
    const { severity, fix, repaired, refusedByStrict } = kinds[code];
    return withoutBlanks({ severity, code, message, fix, repaired, refusedByStrict, ...withoutBlanks(details) });
  };
}
