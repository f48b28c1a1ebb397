import { type FindingKind, findingMaker } from "#protocol/finding";

export const SCHEDULE_FINDINGS = {
  "source-blocked": {
    severity: "error",
    meaning: "The registry's operator has blocked this domain, so it is not crawled.",
    fix: "Ask the registry's operator to lift the block.",
  },
  "source-not-allowed": {
    severity: "error",
    meaning: "The registry indexes only the domains on its allow-list, and this is not one of them.",
    fix: "Ask the registry's operator to add the domain to the allow-list.",
  },
  "crawl-fault": {
    severity: "error",
    meaning: "Ardex itself failed on this source. Its entries are kept, and the crawl is tried again later.",
    fix: "Tell the registry's operator, whose log has the details.",
  },
} as const satisfies Record<string, FindingKind>;

export const scheduleFinding = findingMaker(SCHEDULE_FINDINGS);
