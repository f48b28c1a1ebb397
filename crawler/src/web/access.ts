import type { Access, Network } from "#net/types";
import { normalDomain, siteOf } from "#protocol/domain";
import type { AddedBy, Source } from "#protocol/source";

/** What a source may reach beyond public https hosts. Only the operator's own word opens anything. */
export async function accessOf(
  source: Source,
  addedBy: AddedBy,
  network: Pick<Network, "isInternal" | "tokenOrigins">,
): Promise<Access> {
  if (addedBy === "submitted" || addedBy === "followed") return {};
  if (!("origin" in source)) return { credentials: true };
  const access: Access = {};
  if (addedBy === "typed" && !normalDomain(source.name)) access.typedOrigins = [source.origin];
  if (await network.isInternal(source.host)) return { ...access, credentials: true, internal: true, home: source.host };
  // Any site of a long seed list could otherwise link to a private catalog, and list it as its own.
  const hasToken = network.tokenOrigins.some((origin) => siteOf(new URL(origin).hostname) === siteOf(source.host));
  return addedBy === "typed" || hasToken ? { ...access, credentials: true } : access;
}
