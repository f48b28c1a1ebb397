export interface Links {
  search(parameters?: URLSearchParams | Record<string, string>): string;
  entry(identifier: string, version?: string): string;
  site(source: string): string;
  /** Any other path of this server. */
  to(path: `/${string}`): string;
}

/** Root-relative links, under the public URL's path when a proxy serves Ardex below one. */
export function createLinks(publicUrl: string | undefined): Links {
  const prefix = publicUrl ? new URL(publicUrl).pathname.replace(/\/+$/, "") : "";
  const to: Links["to"] = (path) => prefix + path;
  return {
    to,
    search: (parameters) => to(`/${queryString(parameters)}`),
    entry: (identifier, version) =>
      to(`/entry/${segment(identifier)}${queryString(version === undefined ? {} : { version })}`),
    site: (source) => to(`/sites/${segment(source)}`),
  };
}

function segment(text: string): string {
  return encodeURIComponent(text).replaceAll("%3A", ":");
}

/** The URL in normal form if it is http(s), which is all that may become a link. */
export function webUrl(text: string | undefined): string | undefined {
  return text && /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text).href : undefined;
}

function queryString(parameters: URLSearchParams | Record<string, string> = {}): string {
  const text = new URLSearchParams(parameters).toString();
  return text && `?${text}`;
}
