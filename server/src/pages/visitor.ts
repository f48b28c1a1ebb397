import type { Context } from "hono";
import type { Token } from "#protocol/store";
import { tokenOf } from "../access/tokens.js";
import type { Services } from "../services.js";

export interface Visitor {
  token?: Token;
  /** Has an admin token, and so is not held to the limits on checks and submissions. */
  operator: boolean;
  /** May read about every source: the operator, or someone at the machine of a server that no one else can reach. */
  overseer: boolean;
}

const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-real-ip", "via"];

export const ANONYMOUS: Visitor = { operator: false, overseer: false };

export async function visitorOf(c: Context, services: Services): Promise<Visitor> {
  const { loopback, publicUrl, trustedProxies, private: isPrivate } = services.settings;
  const token = await tokenOf(c, services);
  const operator = token?.scope === "admin";
  const isProxied = Boolean(publicUrl) || trustedProxies > 0 || PROXY_HEADERS.some((name) => c.req.header(name));
  return { token, operator, overseer: operator || (loopback && !isProxied && !isPrivate) };
}
