import { type FindingKind, findingMaker } from "#protocol/finding";

export const FEED_FINDINGS = {
  "bad-feed": {
    severity: "error",
    meaning: "The feed's name is malformed, or names something that only an operator may name.",
    fix: "Write mcp-registry:URL, git:URL, npm:PACKAGE or oci:HOST/REPOSITORY:TAG as an argument of ardex crawl.",
  },
  "feed-unreadable": {
    severity: "error",
    meaning: "The feed answered, but not as a registry or repository of its kind does. Nothing is deleted.",
    fix: "Check that the name is that of the registry's API or of the repository, not of a page about it.",
  },
  "feed-incomplete": {
    severity: "warning",
    meaning: "A registry's listing stopped short. What it gave is indexed, and nothing is deleted.",
    fix: "None is needed unless it lasts: the next crawl asks for the same changes again.",
  },
  "feed-empty": {
    severity: "warning",
    meaning: "The repository, package or image holds nothing that Ardex indexes.",
    fix: "Publish an ard.json, server.json, agent-card.json or SKILL.md in it.",
  },
  "integrity-failed": {
    severity: "error",
    meaning: "A download does not match the hash that its registry gave for it, so it is not read.",
    fix: "Crawl again. If it lasts, the registry or a proxy before it is altering the download.",
  },
  "git-missing": {
    severity: "error",
    meaning: "A git: feed needs the git program, and it is not on the PATH.",
    fix: "Install git.",
  },
} satisfies Record<string, FindingKind>;

export const feedFinding = findingMaker(FEED_FINDINGS);
