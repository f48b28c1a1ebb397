import type { HttpHead } from "#net/types";
import type { JsonObject } from "#protocol/json";
import type { Answer } from "../../web/types.js";
import { type Exchanged, eventFeed, isEventStream, postRpc, type RpcRequest, replyIn } from "../json-rpc.js";
import { type AskForTools, initializeRequest, McpFailure, type McpServer, resultOf } from "./session.js";

const VERSION = "2024-11-05";

/** MCP of 2024: a stream names the URL to post to, and then carries every reply. */
export async function legacySse<Result>(
  server: McpServer,
  use: (ask: AskForTools) => Promise<Result>,
): Promise<Result> {
  const { visit, limits } = server;
  const stream = openStream(server);
  try {
    const url = await Promise.race([stream.postUrl, stream.ended]);
    if (typeof url !== "string") throw new McpFailure({ answer: url });
    const call = async (request: RpcRequest): Promise<Exchanged> => {
      const replied = stream.replyTo(request.id);
      const posted = await postRpc(visit, { url }, request, limits);
      if (posted.reply || !posted.answer.answered || posted.answer.response.status >= 300) return posted;
      const answered = replied.then((reply) => ({ ...posted, reply }));
      return Promise.race([answered, stream.ended.then((answer) => ({ answer }))]);
    };
    resultOf(await call(initializeRequest(VERSION)));
    await postRpc(visit, { url }, { method: "notifications/initialized" }, limits);
    let id = 1;
    return await use((params) => call({ id: ++id, method: "tools/list", params }));
  } finally {
    stream.close();
  }
}

interface Stream {
  postUrl: Promise<string>;
  ended: Promise<Answer>;
  replyTo(id: unknown): Promise<JsonObject>;
  close(): void;
}

function openStream({ visit, url, limits }: McpServer): Stream {
  const closing = new AbortController();
  const waiting = new Map<unknown, (reply: JsonObject) => void>();
  let streamUrl = url;
  // A server may not have Ardex post to another origin.
  let strayed = false;
  let onPostUrl = (_url: string): void => {};
  const postUrl = new Promise<string>((resolve) => {
    onPostUrl = resolve;
  });
  const feed = eventFeed(({ event, data }) => {
    if (event === "endpoint") {
      const target = URL.canParse(data, streamUrl) ? new URL(data, streamUrl) : undefined;
      if (target?.origin === new URL(streamUrl).origin) onPostUrl(target.href);
      else strayed = true;
      return;
    }
    const reply = replyIn(data, limits);
    if (reply) waiting.get(reply.id)?.(reply);
  });
  const enough = (body: Uint8Array, head: HttpHead): boolean => {
    if (!isEventStream(head)) return head.status < 300;
    streamUrl = head.url;
    feed(body);
    return strayed;
  };
  const headers = { accept: "text/event-stream" };
  const { signal } = closing;
  return {
    postUrl,
    ended: visit.fetch({ url, headers, maxBytes: limits.artifactBytes, staysOpen: true, enough, signal }),
    replyTo: (id) => new Promise((resolve) => waiting.set(id, resolve)),
    close: () => closing.abort(),
  };
}
