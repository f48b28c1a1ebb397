import type { Endpoint } from "#protocol/entry";
import type { Limits } from "#protocol/limits";
import type { Visit } from "../../web/types.js";
import { plainVerdict, type Verdict } from "../verdict.js";
import { legacySse } from "./legacy-sse.js";
import { type AskForTools, errorOf, type Generation, McpFailure, resultOf } from "./session.js";
import { stateless } from "./stateless.js";
import { streamable } from "./streamable.js";

const METHOD_NOT_FOUND = -32601;

interface Listing {
  tools: unknown[];
  /** The server had more than was read. */
  isCut: boolean;
}

export type ToolPages = Listing | { verdict: Verdict; failure: McpFailure };

/** Reads up to `mostPages` of `tools/list`, in the first generation of MCP that the server speaks. */
export async function readToolPages(
  visit: Visit,
  { url, transport }: Endpoint & { url: string },
  limits: Limits,
  mostPages: number,
): Promise<ToolPages> {
  const [first, ...others]: [Generation, ...Generation[]] =
    transport === "sse" ? [legacySse, stateless, streamable] : [stateless, streamable, legacySse];

  async function attempt(generation: Generation, later: Generation[], earlier?: McpFailure): Promise<ToolPages> {
    try {
      // To a server of 2025, a request before `initialize` may be an unknown method, though it has tools.
      const mayHaveNone = generation !== stateless;
      return await generation({ visit, url, limits }, (ask) => readPages(ask, limits, mostPages, mayHaveNone));
    } catch (failure) {
      if (!(failure instanceof McpFailure)) throw failure;
      const verdict = await plainVerdict(visit, url, failure.exchanged.answer);
      if (verdict === "auth-required" || verdict === "unknown") return { verdict, failure };
      // A server's own JSON-RPC error says more than a later generation's 405 or time-out.
      const telling = earlier && !failure.exchanged.reply ? earlier : failure;
      const [next, ...rest] = later;
      if (next && verdict !== "down") return attempt(next, rest, telling);
      return { verdict: isAlive(telling) ? "up" : "down", failure: telling };
    }
  }
  return attempt(first, others);
}

function isAlive({ exchanged: { answer, reply } }: McpFailure): boolean {
  return reply !== undefined && answer.answered && answer.response.status < 500;
}

async function readPages(ask: AskForTools, limits: Limits, mostPages: number, mayHaveNone: boolean): Promise<Listing> {
  let tools: unknown[] = [];
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  let bytes = 0;
  while (cursors.size < mostPages && bytes < limits.artifactBytes && !cursors.has(cursor)) {
    cursors.add(cursor);
    const exchanged = await ask({ cursor });
    if (mayHaveNone && cursor === undefined && errorOf(exchanged).code === METHOD_NOT_FOUND)
      return { tools, isCut: false };
    const page = resultOf(exchanged);
    if (!Array.isArray(page.tools)) throw new McpFailure(exchanged);
    tools = tools.concat(page.tools);
    // An empty string is a cursor too.
    if (typeof page.nextCursor !== "string") return { tools, isCut: false };
    cursor = page.nextCursor;
    bytes += Buffer.byteLength(JSON.stringify(page));
  }
  return { tools, isCut: true };
}
