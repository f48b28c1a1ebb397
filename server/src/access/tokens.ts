import { createHash } from "node:crypto";
import type { Context } from "hono";
import { auth } from "hono/utils/basic-auth";
import type { Scope, Store, Token } from "#protocol/store";
import { ApiError } from "../http/errors.js";
import type { Services } from "../services.js";

export const BASIC_CHALLENGE = 'Basic realm="Ardex", charset="UTF-8"';
const BEARER_CHALLENGE = 'Bearer realm="Ardex"';

/** The tokens that each store last vouched for, by hash. */
const vouchedFor = new WeakMap<Store, Map<string, Token>>();

/** Asks the store each time, so a revocation holds at once. While the store is down, its last answer stands. */
export async function findToken({ store }: Pick<Services, "store">, secret: string): Promise<Token | undefined> {
  const known = vouchedFor.get(store) ?? new Map<string, Token>();
  vouchedFor.set(store, known);
  const hash = createHash("sha256").update(secret).digest("base64");
  try {
    const token = await store.findToken(secret);
    if (token) known.set(hash, token);
    else known.delete(hash);
    return token;
  } catch (error) {
    if (known.has(hash)) return known.get(hash);
    throw error;
  }
}

/** The token that came as a bearer token, or from a browser as the password of HTTP Basic. */
export async function tokenOf(c: Context, services: Services): Promise<Token | undefined> {
  const basic = auth(c.req.raw);
  const secret = bearerOf(c) ?? (basic?.password || basic?.username);
  return secret ? findToken(services, secret) : undefined;
}

/** A browser repeats Basic credentials on any site's request, so only a bearer token may change things. */
export async function bearerTokenOf(c: Context, services: Services): Promise<Token | undefined> {
  const secret = bearerOf(c);
  return secret ? findToken(services, secret) : undefined;
}

export async function requireReader(c: Context, services: Services): Promise<void> {
  const isBrowser = c.req.header("accept")?.includes("text/html");
  requireScope(c, await tokenOf(c, services), "read", isBrowser ? BASIC_CHALLENGE : BEARER_CHALLENGE);
}

export async function requireBearer(c: Context, services: Services, scope: Scope): Promise<void> {
  requireScope(c, await bearerTokenOf(c, services), scope, BEARER_CHALLENGE);
}

function requireScope(c: Context, token: Token | undefined, scope: Scope, challenge: string): void {
  if (!token) {
    const problem = c.req.header("authorization") ? "the token is unknown or revoked" : "a token is needed";
    throw new ApiError(401, `${problem}: send "Authorization: Bearer TOKEN" with a token of scope ${scope}`, {
      headers: { "www-authenticate": challenge },
    });
  }
  if (token.scope !== scope && token.scope !== "admin") {
    throw new ApiError(403, `this needs a token of scope ${scope}, and the one given has scope ${token.scope}`);
  }
}

function bearerOf(c: Context): string | undefined {
  return /^bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}
