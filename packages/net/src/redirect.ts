import type { HttpHead, HttpRequest } from "./types.js";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const CREDENTIAL = /^(?:authorization|cookie|mcp-session-id)$/i;
const ABOUT_BODY = /^content-/i;

type Hop = Pick<HttpRequest, "url" | "method" | "headers" | "body">;

/** The request that a redirect asks for, by the Fetch standard's rules. Undefined for any other answer. */
export function nextHop<Request extends Hop>(request: Request, { status, headers }: HttpHead): Request | undefined {
  if (!REDIRECTS.has(status) || !headers.location) return undefined;
  // Headers arrive as Latin-1, but servers write paths in UTF-8.
  const location = Buffer.from(headers.location, "latin1").toString();
  if (!URL.canParse(location, request.url)) return undefined;
  const target = new URL(location, request.url);
  target.hash = "";
  const staysHome = target.origin === new URL(request.url).origin;
  const becomesGet = status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST";
  const kept = Object.entries(request.headers ?? {}).filter(
    ([name]) => (staysHome || !CREDENTIAL.test(name)) && !(becomesGet && ABOUT_BODY.test(name)),
  );
  const next = { ...request, url: target.href, headers: Object.fromEntries(kept) };
  return becomesGet ? { ...next, method: "GET", body: undefined } : next;
}
