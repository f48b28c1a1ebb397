import type { SearchResponse } from "#protocol/api";

/** ARD also allows a slash in the name, and a punycode top-level domain. */
const READABLE_IDENTIFIER = /^urn:air:[^:]+\.[A-Za-z]+(?::[^:/]+)+$/;

/** JSON.stringify escapes a surrogate only when it stands alone. */
const LONE_SURROGATE = /(?<!\\)(?:\\\\)*\\ud[89a-f]/;

export function isHfDiscover(userAgent: string | undefined): boolean {
  return userAgent?.startsWith("discover/") ?? false;
}

/** That client refuses a whole answer for one result that it cannot read, so those are left out. */
export function forHfDiscover(json: string): string {
  const answer: SearchResponse = JSON.parse(json);
  return JSON.stringify({
    ...answer,
    results: answer.results.filter(isReadable),
    referrals: answer.referrals?.filter(isReadable),
  });
}

function isReadable(item: { identifier: string }): boolean {
  return READABLE_IDENTIFIER.test(item.identifier) && !LONE_SURROGATE.test(JSON.stringify(item));
}
