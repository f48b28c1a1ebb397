import { randomUUID } from "node:crypto";
import type { SearchResponse } from "#protocol/api";
import { InputError } from "#protocol/errors";
import { asObject, asObjects, firstText, isObject, type JsonObject } from "#protocol/json";
import type { Log } from "#protocol/log";
import { MEDIA_TYPES } from "#protocol/media-types";
import { clip, quote } from "#protocol/text";
import { toApiError } from "../http/errors.js";

const RESULTS_FOR_TEXT = 5;

const CODES = {
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  taskNotFound: -32001,
  pushNotSupported: -32003,
  unsupported: -32004,
};

/** A search is answered at once with a message, so there are no tasks. Each pattern covers A2A 1.0 and 0.3. */
const REFUSALS: [RegExp, number, string][] = [
  [/pushNotification/i, CODES.pushNotSupported, "this agent sends no push notifications"],
  [/^(?:GetTask|CancelTask|tasks\/(?:get|cancel))$/, CODES.taskNotFound, "this agent keeps no tasks"],
  [
    /Streaming|stream$|subscribe|ExtendedA?\w*Card$|^ListTasks$/i,
    CODES.unsupported,
    "this agent only answers messages",
  ],
];

/** Answers one JSON-RPC call. `search` validates the request that it is given. */
export async function answerCall(
  call: unknown,
  search: (request: unknown) => Promise<SearchResponse>,
  log: Log,
): Promise<JsonObject> {
  const { jsonrpc, id: givenId, method, params } = asObject(call);
  const id = typeof givenId === "string" || typeof givenId === "number" ? givenId : null;
  const failure = (code: number, message: string): JsonObject => ({ jsonrpc: "2.0", id, error: { code, message } });
  if (jsonrpc !== "2.0" || typeof method !== "string") {
    return failure(CODES.invalidRequest, "the body is not one JSON-RPC 2.0 request");
  }
  if (method !== "SendMessage" && method !== "message/send") {
    const [, code = CODES.methodNotFound, why = `there is no method ${quote(method)}`] =
      REFUSALS.find(([pattern]) => pattern.test(method.slice(0, 100))) ?? [];
    return failure(code, `${why}: use SendMessage`);
  }
  try {
    const message = asObject(asObject(params).message);
    const response = await search(requestOf(asObjects(message.parts)));
    const ids = { messageId: randomUUID(), contextId: firstText(message.contextId) ?? randomUUID() };
    return { jsonrpc: "2.0", id, result: (method === "SendMessage" ? reply : oldReply)(ids, response) };
  } catch (error) {
    const { status, message } = toApiError(error, log);
    return failure(status === 400 ? CODES.invalidParams : CODES.internal, message);
  }
}

function requestOf(parts: JsonObject[]): unknown {
  const request = parts.map(({ data }) => data).find((data) => isObject(data) && "query" in data);
  if (request) return request;
  const text = parts.flatMap((part) => firstText(part.text) ?? []).join(" ");
  if (!text) throw new InputError("the message needs a text part, or a data part that is an ARD search request");
  return { query: { text }, pageSize: RESULTS_FOR_TEXT };
}

function reply(ids: JsonObject, data: SearchResponse): JsonObject {
  const parts = [
    { text: summaryOf(data), mediaType: MEDIA_TYPES.text },
    { data, mediaType: MEDIA_TYPES.json },
  ];
  return { message: { ...ids, role: "ROLE_AGENT", parts } };
}

/** A2A 0.3. */
function oldReply(ids: JsonObject, data: SearchResponse): JsonObject {
  const parts = [
    { kind: "text", text: summaryOf(data) },
    { kind: "data", data },
  ];
  return { kind: "message", ...ids, role: "agent", parts };
}

function summaryOf({ results }: SearchResponse): string {
  const lines = results.map(({ displayName, identifier, score }, at) => {
    return `${at + 1}. ${clip(displayName, 100).replace(/\s+/g, " ")} (${identifier}), score ${score}`;
  });
  return lines.join("\n") || "Nothing in this registry matches.";
}
