import type { Context } from "hono";
import type { ServerSettings } from "../services.js";

/** The base of every link that this registry gives out. It ends in a slash. */
export function registryUrlOf(c: Context, { publicUrl }: ServerSettings): string {
  if (publicUrl) return publicUrl.endsWith("/") ? publicUrl : `${publicUrl}/`;
  const { url } = c.req;
  return url.slice(0, url.indexOf("/", "https://".length) + 1);
}
