import robotsParser from "robots-parser";
import { SECOND } from "#protocol/time";

const PRODUCT_TOKEN = "ardex";
// robots-parser matches a wildcard rule in time proportional to its length times the path's.
const MOST_WILDCARD_CHARACTERS = 32 * 1024;
const LONGEST_PATH = 1024;
// The rules hold for one origin, so any will do for the parser.
const ANY_ORIGIN = "https://robots.invalid";

export interface RobotsLine {
  number: number;
  field: string;
  value: string;
}

export interface RobotsRules {
  /** The `Agentmap` values, as written. */
  agentmaps: string[];
  crawlDelayMs: number;
  /** The rule that forbids the URL, if one does. */
  forbidding(url: URL): RobotsLine | undefined;
}

/** RFC 9309. robots-parser does the matching; it gets only Ardex's own rules, since it groups and escapes wrongly. */
export function readRobots(text: string): RobotsRules {
  const lines = text.split(/\r\n?|\n/).flatMap((line, index) => parseLine(line, index + 1) ?? []);
  const group = ownGroup(lines);
  const rules = affordable(group.filter(({ field, value }) => field !== "crawl-delay" && value !== ""));
  const delays = group.filter(({ field }) => field === "crawl-delay").map(({ value }) => Number(value));
  const ownText = rules.map(({ field, value }) => `${field}: ${normalPattern(value)}`).join("\n");
  // Its typings describe an ES module, but it is CommonJS.
  const parse = robotsParser as unknown as typeof robotsParser.default;
  const matcher = rules.some(isDisallow) ? parse(ANY_ORIGIN, `user-agent: *\n${ownText}`) : undefined;
  return {
    agentmaps: lines.filter(({ field, value }) => field === "agentmap" && value).map(({ value }) => value),
    crawlDelayMs: (delays.findLast((seconds) => seconds >= 0) ?? 0) * SECOND,
    forbidding({ pathname, search }: URL): RobotsLine | undefined {
      if (!matcher || pathname + search === "/robots.txt") return undefined;
      const path = normalText(pathname + search).slice(0, LONGEST_PATH);
      const rule = rules[matcher.getMatchingLineNumber(ANY_ORIGIN + path) - 2];
      return rule && isDisallow(rule) ? rule : undefined;
    },
  };
}

function isDisallow({ field }: RobotsLine): boolean {
  return field === "disallow";
}

function parseLine(line: string, number: number): RobotsLine | undefined {
  const [content = ""] = line.split("#", 1);
  const colon = content.indexOf(":");
  if (colon < 0) return undefined;
  return { number, field: content.slice(0, colon).trim().toLowerCase(), value: content.slice(colon + 1).trim() };
}

/** The members of every group that names Ardex or, if none does, of every `*` group. */
function ownGroup(lines: RobotsLine[]): RobotsLine[] {
  const groups = new Map<string, RobotsLine[]>();
  let current = new Set<string>();
  let hasMembers = false;
  for (const line of lines) {
    if (line.field === "user-agent") {
      if (hasMembers) current = new Set();
      hasMembers = false;
      const token = /^(?:\*(?!\S)|[\w-]+)/.exec(line.value)?.[0].toLowerCase();
      if (token !== PRODUCT_TOKEN && token !== "*") continue;
      current.add(token);
      groups.set(token, groups.get(token) ?? []);
    } else if (["allow", "disallow", "crawl-delay"].includes(line.field)) {
      hasMembers = true;
      for (const token of current) groups.get(token)?.push(line);
    }
  }
  return groups.get(PRODUCT_TOKEN) ?? groups.get("*") ?? [];
}

function affordable(rules: RobotsLine[]): RobotsLine[] {
  let spent = 0;
  return rules.filter(({ value }) => {
    if (!value.includes("*")) return true;
    spent += value.length;
    return spent <= MOST_WILDCARD_CHARACTERS;
  });
}

function normalPattern(pattern: string): string {
  const anchor = pattern.endsWith("$") ? "$" : "";
  const literals = (anchor ? pattern.slice(0, -1) : pattern).split(/\*+/);
  return literals.map(normalText).join("*") + anchor;
}

/** One spelling for each octet. A literal `*` or `$` is escaped, which is how a rule names one. */
function normalText(text: string): string {
  return text.replace(/%([\da-fA-F]{2})|[^\w.~!&()+,;=:@/?-]/gu, (match, hex?: string) => {
    if (!hex) return Buffer.from(match).toString("hex").toUpperCase().replace(/../g, "%$&");
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : match.toUpperCase();
  });
}
