import { unescape as decodePercent } from "node:querystring";
import { isSameHost } from "#protocol/domain";
import type { Entry } from "#protocol/entry";
import type { ListedEntry } from "#protocol/listing";
import type { Files } from "./archive.js";

/** A catalog is read as if the archive were served here, which is how its relative URLs are told from the others. */
const STAND_IN = "https://archive.invalid";

export interface Link {
  isRelative?: boolean;
  /** The file of the archive that the entry points to, or that its publisher serves at the entry's URL. */
  path?: string;
  /** The entry, when it can be served without a file from the archive. */
  entry?: Entry;
}

export function standInUrl(path: string): string {
  return `${STAND_IN}/${path.split("/").map(encodeURIComponent).join("/")}`;
}

export function withoutStandIn(text: string): string {
  return text.replaceAll(`${STAND_IN}/`, "");
}

/** Where an entry of the catalog at `catalogPath` leads. The folder that holds `.well-known` is the root of a site. */
export function locate({ entry, publisher }: ListedEntry, catalogPath: string, files: Files): Link {
  if (entry.url === undefined || !URL.canParse(entry.url)) return { entry };
  const url = new URL(entry.url);
  const path = decodePercent(url.pathname.slice(1));
  const siteRoot = /^(|.*\/)\.well-known\//s.exec(catalogPath)?.[1];
  const held = (...paths: string[]): string | undefined => paths.find((candidate) => files.has(candidate));
  if (url.origin !== STAND_IN) {
    const isOnSite = siteRoot !== undefined && publisher !== undefined && isSameHost(url.hostname, publisher);
    return { entry, path: isOnSite ? held(siteRoot + path) : undefined };
  }
  const file = held(`${siteRoot ?? ""}${path}`, path);
  if (file || !publisher || siteRoot === undefined) return { isRelative: true, path: file };
  // The site may serve it from code, or it is of a kind that is not read here.
  const onSite = url.pathname.slice(path.startsWith(siteRoot) ? new URL(standInUrl(siteRoot)).pathname.length : 1);
  return { isRelative: true, entry: { ...entry, url: `https://${publisher}/${onSite}${url.search}` } };
}
