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
  const place = placeOf(source);
  if (!place) return access;
  if (addedBy === "typed" && !normalDomain(source.name)) access.typedOrigins = [place.origin];
  return (await network.isInternal(place.hostname)) ? { ...access, internal: true, home: place.hostname } : access;
}

/** Where the source itself is, if its name says. */
export function placeOf(source: Source): URL | undefined {
  if ("origin" in source) return new URL(source.origin);
  const isUrl = source.kind === "feed" && /^https?:\/\//i.test(source.target) && URL.canParse(source.target);
  return isUrl ? new URL(source.target) : undefined;
}
