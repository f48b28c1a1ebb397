import { normalDomain } from "#protocol/domain";
import { InputError } from "#protocol/errors";
import { isCrawlable, parseSource } from "#protocol/source";
import { clientOf } from "../../access/client-address.js";
import { ApiError } from "../../http/errors.js";
import { publicSource, type Submit } from "../../publishers/submit.js";
import type { Services } from "../../services.js";
import { createLinks } from "../links.js";
import { sentence } from "../parts/words.js";
import { type PageContext, render, visitor } from "../respond.js";
import type { Checker } from "./checker.js";
import { LookupPage } from "./lookup-page.js";
import { SitePage, type SiteProps } from "./site-page.js";

const SHOWN_ENTRIES = 10;
const SHOWN_PUBLISHERS = 24;

export async function lookUpSite(c: PageContext, services: Services): Promise<Response> {
  const text = c.req.query("domain")?.trim();
  let refused: { text: string; reason: string } | undefined;
  if (text) {
    try {
      return c.redirect(createLinks(services.settings.publicUrl).site(await meantSource(c, services, text)));
    } catch (error) {
      refused = { text, reason: reasonOf(error) };
    }
  }
  const { facets } = services.index.facets({}, [{ field: "publisher", limit: SHOWN_PUBLISHERS }]);
  const page = <LookupPage publishers={facets.publisher?.buckets ?? []} refused={refused} />;
  return render(c, services, page, refused ? 400 : 200);
}

export async function showSite(c: PageContext, services: Services, text: string): Promise<Response> {
  const { store } = services;
  const source = await readableSource(c, services, text);
  const [report, record, history, closed] = await Promise.all([
    store.report(source),
    store.source(source),
    store.history(source),
    crawlableSource(c, services, source).then(() => undefined, reasonOf),
  ]);
  const after = record && c.req.query("submitted") !== undefined ? "submitted" : undefined;
  const props = { report, history, nextCrawlAt: record?.schedule?.nextAt, closed, ...servedFor(services, source) };
  return render(c, services, <SitePage {...props} after={after} />);
}

export async function checkSite(c: PageContext, services: Services, text: string, check: Checker): Promise<Response> {
  const { report, entries } = await check(await crawlableSource(c, services, text), askerOf(c, services));
  const shown = entries.slice(0, SHOWN_ENTRIES);
  const page = <SitePage report={report} entries={shown} entryCount={entries.length} history={[]} after="checked" />;
  return render(c, services, page);
}

export async function submitSite(c: PageContext, services: Services, text: string, submit: Submit): Promise<Response> {
  const { source } = await submit(text, askerOf(c, services));
  return c.redirect(`${createLinks(services.settings.publicUrl).site(source)}?submitted`, 303);
}

/** People paste the address of a page or a catalog. Unless that URL can be a source, they mean its domain. */
async function meantSource(c: PageContext, services: Services, text: string): Promise<string> {
  const source = parseSource(text);
  const domain = source.kind === "document" && normalDomain(source.host);
  const isKnown = visitor(c).overseer && (await services.store.source(source.name));
  if (!domain || isKnown) return readableSource(c, services, text);
  return publicSource(text, services, visitor(c).operator).catch(() => domain);
}

/** Anyone may read a domain's report. Other sources may be internal URLs or files, unless anyone could submit them. */
async function readableSource(c: PageContext, services: Services, text: string): Promise<string> {
  const { name } = parseSource(text);
  return normalDomain(name) || visitor(c).overseer ? name : publicSource(text, services);
}

async function crawlableSource(c: PageContext, services: Services, text: string): Promise<string> {
  const { operator } = visitor(c);
  if (!isCrawlable(text)) throw new InputError("files and registrations are never crawled");
  if (!services.settings.submissions && !operator) {
    throw new ApiError(403, "this registry takes no checks or submissions");
  }
  return publicSource(text, services, operator);
}

/** What the source lists; failing that, what other sources list under its name. */
function servedFor({ index }: Services, source: string): Pick<SiteProps, "entries" | "entryCount" | "browse"> {
  const list = (path: string): ReturnType<typeof index.list> =>
    index.list({ query: { filter: { [path]: source } }, orderBy: { field: "displayName" }, limit: SHOWN_ENTRIES });
  const own = list("ardex.origin.source");
  if (own.total > 0) return { entries: own.entries, entryCount: own.total, browse: { source } };
  const named = list("publisher");
  return { entries: named.entries, entryCount: named.total, browse: { publisher: source } };
}

function askerOf(c: PageContext, { settings }: Services): { client: string; operator: boolean } {
  return { client: clientOf(c, settings), operator: visitor(c).operator };
}

function reasonOf(error: unknown): string {
  if (error instanceof InputError || error instanceof ApiError) return sentence(error.message);
  throw error;
}
