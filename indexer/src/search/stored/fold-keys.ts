import { normalDomain, siteOf } from "#protocol/domain";
import type { IndexedEntry } from "#protocol/entry";
import { publisherOf } from "#protocol/identifier";

/**
 * What an entry can be folded by. An owner offers only names and endpoints on its own site, so nobody else can hide a
 * listing by copying them. Every entry also owns its identifier, which needs no key.
 */
export function foldKeysOf({ identifier, ardex }: IndexedEntry): { keys: string[]; owns: boolean } {
  const claims = ardex.claimedIdentifier?.startsWith("urn:") ? [ardex.claimedIdentifier] : [];
  if (ardex.authority === "claimed") return { keys: claims, owns: false };
  const owns = ardex.authority !== "feed";
  const counts = (host: string): boolean => !owns || siteOf(host) === siteOf(publisherOf(identifier) ?? "");
  const keys = new Set(owns ? [] : claims);
  if (ardex.serverName && counts(hostOfServerName(ardex.serverName))) keys.add(`server ${ardex.serverName}`);
  for (const { url } of ardex.endpoints ?? []) {
    if (!url || !URL.canParse(url)) continue;
    const { hostname, href } = new URL(url);
    if (counts(hostname)) keys.add(`endpoint ${href.replace(/\/$/, "")}`);
  }
  return { keys: [...keys], owns };
}

function hostOfServerName(name: string): string {
  const [namespace = ""] = name.split("/");
  return normalDomain(namespace.split(".").reverse().join(".")) ?? "";
}
