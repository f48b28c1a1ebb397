import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { HttpHead, HttpResponse } from "#net/types";
import { isObject, type JsonObject } from "#protocol/json";
import type { Limits } from "#protocol/limits";
import { parseJson } from "#protocol/parse-json";
import { decodeText } from "#protocol/text";
import type { Answer, Visit } from "../web/types.js";

const JSON_RPC_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

export interface RpcRequest {
  /** Absent in a notification. */
  id?: number;
  method: string;
  params?: JsonObject;
}

export interface Exchanged {
  answer: Answer;
  /** The JSON-RPC response, with `result` or `error`. */
  reply?: JsonObject;
}

/** Posts one message. The reply may be the body, or an event of a stream that stays open. */
export async function postRpc(
  visit: Visit,
  to: { url: string; headers?: Record<string, string> },
  request: RpcRequest,
  limits: Limits,
): Promise<Exchanged> {
  let streamed: JsonObject | undefined;
  const feed = eventFeed(({ data }) => {
    const reply = replyIn(data, limits);
    if (reply?.id === request.id) streamed = reply;
  });
  const answer = await visit.fetch({
    url: to.url,
    method: "POST",
    headers: { ...JSON_RPC_HEADERS, ...to.headers },
    body: JSON.stringify({ jsonrpc: "2.0", ...request }),
    maxBytes: limits.artifactBytes,
    enough: (body, head): boolean => {
      if (isEventStream(head)) feed(body);
      return streamed !== undefined;
    },
  });
  return { answer, reply: streamed ?? (answer.answered ? replyInBody(answer.response, limits) : undefined) };
}

export function isEventStream({ status, headers }: HttpHead): boolean {
  return status === 200 && /^text\/event-stream/i.test(headers["content-type"] ?? "");
}

/** Gives a function that takes a stream's body so far, and reports the events that are new in it. */
export function eventFeed(onEvent: (event: EventSourceMessage) => void): (body: Uint8Array) => void {
  const parser = createParser({ onEvent });
  const decoder = new TextDecoder();
  let read = 0;
  return (body) => {
    parser.feed(decoder.decode(body.subarray(read), { stream: true }));
    read = body.length;
  };
}

/** Undefined for notifications, the server's own requests, and all that is not JSON-RPC. */
export function replyIn(text: string, limits: Limits): JsonObject | undefined {
  const parsed = parseJson(text, { maxDepth: limits.valueDepth });
  const message = "value" in parsed ? parsed.value : undefined;
  return isObject(message) && message.jsonrpc === "2.0" && (message.result ?? message.error) ? message : undefined;
}

function replyInBody(response: HttpResponse, limits: Limits): JsonObject | undefined {
  return isEventStream(response) ? undefined : replyIn(decodeText(response.body), limits);
}
