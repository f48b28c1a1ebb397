import type { Access, Network } from "#net/types";
import { normalDomain } from "#protocol/domain";
import type { AddedBy, Source } from "#protocol/source";

/** What a source may reach beyond public https hosts. Only the operator's own word opens anything. */
export async function accessOf(
  source: Source,
  addedBy: AddedBy,
  network: Pick<Network, "isInternal">,
): Promise<Access> {
  if (addedBy === "submitted" || addedBy === "followed") return {};
  const access: Access = { credentials: true };
  if (!("origin" in source)) return access;
  if (addedBy === "typed" && !normalDomain(source.name)) access.typedOrigins = [source.origin];
  return (await network.isInternal(source.host)) ? { ...access, internal: true, home: source.host } : access;
}
