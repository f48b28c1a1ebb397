import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type { SearchRequest } from "#protocol/api";
import type { TestEntry } from "../../support/services.js";
import { stub, weather } from "../support.js";

export const remote = (name: string, rest: Partial<TestEntry> = {}, host = "b.example") => ({
  ...weather(name, {}, host),
  score: 50,
  ...rest,
});

/** A registry that is not Ardex. `answer` gives the body, or writes the response itself and gives nothing. */
export async function startPeer(answer: (request: SearchRequest, response: ServerResponse) => unknown) {
  const calls: { path?: string; headers: IncomingHttpHeaders; body: SearchRequest }[] = [];
  const { url } = await stub(async (request, response) => {
    const body = (await json(request)) as SearchRequest;
    calls.push({ path: request.url, headers: request.headers, body });
    const given = await answer(body, response);
    if (given !== undefined) response.end(typeof given === "string" ? given : JSON.stringify(given));
  });
  return { url: `${url}/`, calls };
}

export const peerWith = (...results: unknown[]) => startPeer(() => ({ results }));

export const failingWith = (status: number, headers = {}) =>
  startPeer((_, response) => void response.writeHead(status, headers).end());

export const statusesOf = (headers: Headers) =>
  [...(headers.get("ardex-federation") ?? "").matchAll(/;status=(\w+);ms=\d+/g)].map(([, status]) => status);
