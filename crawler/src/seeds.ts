import { createRequire } from "node:module";
import { normalDomain } from "#protocol/domain";
import { isCrawlable, parseSource } from "#protocol/source";
import { quote } from "#protocol/text";
import { linesOf } from "./local/lines.js";

/** Names of the column that holds the sources, the most telling first. */
const HEADINGS = [
  /^(?:(?:root|site|web) ?)?domains?(?: ?names?)?$/,
  /^(?:sources?|seeds?|hosts?(?: ?names?)?|origins?)$/,
  /^(?:urls?|(?:web ?)?sites?(?: urls?)?|home ?page)$/,
];
const CELL = / *(?:"((?:[^"]|"")*)" *|([^,;\t|]*))(?:[,;\t|]|$)/gy;
/** A URL or feed alone on its line is taken whole, whatever commas it holds. */
const WHOLE = /^(?:https?:\/\/[^\s/,;|]+\/[^\s?,;|]*\?|(?:git|oci|mcp-registry):)[^\s,;|]*[^\s]*$/i;
const MOST_TITLE_ROWS = 10;

/**
 * The sources in a list, in normal form and without repeats: one a line, or one column of a CSV file. `starter` is the
 * list that ships with Ardex. A line that names no source goes to `onProblem`, and the rest are still read.
 */
export async function* readSeeds(pathOrStarter: string, onProblem: (message: string) => void): AsyncIterable<string> {
  const path =
    pathOrStarter === "starter"
      ? createRequire(import.meta.url).resolve("#root/crawler/data/starter.txt")
      : pathOrStarter;
  const seen = new Set<string>();
  // Until a header or a source comes, a line that is neither may be a title.
  let titles: string[] | undefined = [];
  let column: number | undefined;
  let number = 0;
  for await (const lines of linesOf(path)) {
    for (const line of lines) {
      number++;
      const cells = cellsOf(line);
      if (cells.every((cell) => cell === "")) continue;
      const source =
        column === undefined ? firstSource(cells) : sourceIn(cells[column] ?? (cells.length === 1 ? cells[0] : ""));
      const heading = source ? undefined : headingIn(cells);
      if (heading !== undefined) {
        column = heading;
        titles = undefined;
        continue;
      }
      const problem = source
        ? undefined
        : `${pathOrStarter}, line ${number}: ${quote(line.trim())} names no domain, URL or feed`;
      if (problem && titles && titles.push(problem) <= MOST_TITLE_ROWS) continue;
      for (const message of titles ?? (problem ? [problem] : [])) onProblem(message);
      titles = undefined;
      if (source && !seen.has(source)) {
        seen.add(source);
        yield source;
      }
    }
  }
  for (const message of titles ?? []) onProblem(message);
}

function cellsOf(line: string): string[] {
  const text = line.replace(/(?:^|\s)(?:#|\/\/ ).*/s, (comment, at) =>
    line.slice(0, at).split('"').length % 2 ? "" : comment,
  );
  if (WHOLE.test(text.trim())) return [text.trim()];
  return [...text.matchAll(CELL)].map(([, quoted, bare]) => (quoted ?? bare ?? "").trim()).slice(0, -1);
}

function headingIn(cells: string[]): number | undefined {
  const names = cells.map((cell) => cell.toLowerCase().replace(/[\s_-]+/g, " "));
  return HEADINGS.map((heading) => names.findIndex((name) => heading.test(name))).find((index) => index >= 0);
}

function firstSource(cells: string[]): string | undefined {
  for (const cell of cells) {
    const source = sourceIn(cell) ?? sourceIn(/^\d+\.? +(\S+)$/.exec(cell)?.[1]);
    if (source) return source;
  }
  return undefined;
}

function sourceIn(cell: string | undefined): string | undefined {
  if (!cell || !/[.:。]/.test(cell)) return undefined;
  // Lists of sites often say http, which the crawler does not speak to public hosts.
  const text = cell.replace(/^'(.*)'$/, "$1").replace(/^http:\/\/(?=[^/:]+\/?$)/i, "https://");
  const domain = normalDomain(text);
  if (domain) return domain;
  try {
    const { name } = parseSource(text);
    return isCrawlable(name) ? name : undefined;
  } catch {
    return undefined;
  }
}
