import { DAY, SECOND } from "#protocol/time";

/** How long a response stays fresh (RFC 9111), up to a day. Undefined when it gives no lifetime, or none is left. */
export function cacheLifetime(headers: Record<string, string>, time: number): number | undefined {
  const { "cache-control": control = "", expires = "", date = "", age } = headers;
  if (/\bno-(?:cache|store)\b/i.test(control)) return undefined;
  const maxAge = /(?:^|[\s,])max-age="?(\d+)/i.exec(control)?.[1];
  const lifetime = maxAge ? Number(maxAge) * SECOND : Date.parse(expires) - (Date.parse(date) || time);
  const left = lifetime - Math.max(0, Number(age) || 0) * SECOND;
  return left > 0 ? Math.min(left, DAY) : undefined;
}
