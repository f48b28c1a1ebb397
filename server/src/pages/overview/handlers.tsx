import type { Store } from "#protocol/store";
import type { Services } from "../../services.js";
import { type PageContext, render, visitor } from "../respond.js";
import { LISTED_OUTCOMES, OverviewPage, type SourcePage } from "./overview-page.js";

const CHARTED_DAYS = 30;
const SHOWN_SOURCES = 50;

export async function showOverview(c: PageContext, services: Services): Promise<Response> {
  const { store } = services;
  const [status, days, sources] = await Promise.all([
    store.status(),
    store.crawlsByDay(CHARTED_DAYS),
    visitor(c).overseer ? sourcePage(c, store) : undefined,
  ]);
  return render(c, services, <OverviewPage status={status} days={days} sources={sources} />);
}

async function sourcePage(c: PageContext, store: Store): Promise<SourcePage> {
  const outcome = LISTED_OUTCOMES.find((known) => known === c.req.query("outcome"));
  const found = await store.sources({ after: c.req.query("after"), outcome, limit: SHOWN_SOURCES + 1 });
  const records = found.slice(0, SHOWN_SOURCES);
  return { records, outcome, next: found.length > SHOWN_SOURCES ? records.at(-1)?.source : undefined };
}
