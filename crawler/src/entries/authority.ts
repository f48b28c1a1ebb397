import { isSameHost, isWithinDomain, siteOf } from "#protocol/domain";
import type { Authority } from "#protocol/entry";
import type { Candidate, Speaker } from "./candidate.js";

export function authorityOf(candidate: Candidate, speaker: Speaker): Authority {
  if (speaker.authority) return speaker.authority;
  const { publisher } = candidate.listed;
  if (!publisher || isSameHost(publisher, speaker.host)) return "hosted";
  if (candidate.signer === publisher && hasArtifactAt(publisher, candidate)) return "signed";
  return siteOf(publisher) === siteOf(speaker.host) ? "site" : "claimed";
}

/** A signature does not cover `url`, so a copier could point it, or a redirect behind it, at a host of its own. */
function hasArtifactAt(publisher: string, { listed, artifactUrl }: Candidate): boolean {
  return [listed.entry.url, artifactUrl].every((url) => {
    if (url === undefined) return true;
    const host = URL.canParse(url) ? new URL(url).hostname : "";
    return isSameHost(host, publisher) || (isWithinDomain(host, publisher) && siteOf(host) === siteOf(publisher));
  });
}
