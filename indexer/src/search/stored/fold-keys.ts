import { normalDomain, siteOf } from "#protocol/domain";
import type { IndexedEntry } from "#protocol/entry";
import { publisherOf } from "#protocol/identifier";

/** Any served entry owns its identifier, so only the claimants of such a key are stored. */
export const CLAIM_PREFIX = "urn:";

/**
 * What an entry can be folded by. An owner offers only names and endpoints on its own site, so nobody else can hide a
 * listing by copying them.
 */
export function foldKeysOf({ identifier, ardex }: IndexedEntry): { keys: string[]; owns: boolean } {
  if (ardex.authority === "claimed") {
    return { keys: ardex.claimedIdentifier?.startsWith(CLAIM_PREFIX) ? [ardex.claimedIdentifier] : [], owns: false };
  }
  const owns = ardex.authority !== "feed";
  const counts = (host: string): boolean => !owns || siteOf(host) === siteOf(publisherOf(identifier) ?? "");
  const keys = new Set<string>();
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
