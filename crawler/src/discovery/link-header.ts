import { webUrl } from "../documents/requests.js";
import { CATALOG_RELATIONS, MOST_HINTS } from "./page.js";

const LINK = /<([^<>]*)>((?:[^<",]|"(?:[^"\\]|\\.)*")*)/g;
const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;]*))/g;

/** The catalogs that a `Link` header (RFC 8288) announces, `rel="ard"` first. */
export function catalogLinks(header: string, base: string): string[] {
  const links = [...header.matchAll(LINK)].map(([, target = "", parameters = ""]) => {
    const [, , quoted, bare] =
      [...parameters.matchAll(PARAMETER)].find(([, name]) => name?.toLowerCase() === "rel") ?? [];
    return { target, relations: (quoted ?? bare ?? "").toLowerCase().split(/\s+/) };
  });
  return CATALOG_RELATIONS.flatMap((relation) => links.filter(({ relations }) => relations.includes(relation)))
    .flatMap(({ target }) => webUrl(target, base) ?? [])
    .slice(0, MOST_HINTS);
}
