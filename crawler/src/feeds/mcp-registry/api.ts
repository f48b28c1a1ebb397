import { protocolFinding } from "#protocol/findings";
import { asObject, firstText } from "#protocol/json";
import { overLimit, unreadable } from "../errors.js";
import { isGone, jsonOf, requireSuccess, under } from "../requests.js";
import { FEED_ALLOWANCE, type FeedRun } from "../types.js";
import { type Row, readRow } from "./rows.js";

const PAGE_SIZE = "100";

/** The read side of the MCP registry API, version 0.1. Every method throws a FeedError when a reply is not whole. */
export class RegistryApi {
  readonly #base: URL;
  readonly #run: FeedRun;
  #requests = 0;
  #bytes = 0;

  constructor(base: URL, run: FeedRun) {
    this.#base = base;
    this.#run = run;
  }

  versionsUrl(name: string): string {
    return under(this.#base, `v0.1/servers/${encodeURIComponent(name)}/versions`);
  }

  /**
   * Every server's latest version or, with `since`, every version that changed, deleted ones included. Changes cannot
   * be narrowed to the latest version, because deleting that one passes the flag to a version that did not change.
   */
  async *pages(since: number | undefined): AsyncIterable<Row[]> {
    const query = new URLSearchParams({ limit: PAGE_SIZE });
    if (since === undefined) query.set("version", "latest");
    else query.set("updated_since", new Date(since).toISOString());
    const cursors = new Set<string>();
    for (;;) {
      const url = under(this.#base, `v0.1/servers?${query}`);
      const { rows, cursor } = await this.#page(url, "required");
      yield rows;
      if (!cursor) return;
      if (cursors.has(cursor)) throw unreadable("The registry repeats its cursor, so its listing has no end.", url);
      cursors.add(cursor);
      query.set("cursor", cursor);
    }
  }

  /** None for a server that the registry does not have. */
  async versions(name: string): Promise<Row[]> {
    const { rows } = await this.#page(this.versionsUrl(name), "optional");
    return rows.filter((row) => row.name === name);
  }

  async #page(url: string, need: "required" | "optional"): Promise<{ rows: Row[]; cursor?: string }> {
    const { requests, settings, findings } = this.#run;
    const { limits } = settings;
    const most = limits.documents * FEED_ALLOWANCE;
    if (++this.#requests > most) throw overLimit(`The listing takes more than ${most} requests.`, "--max-documents");
    const response = await requests.send({
      url,
      headers: { accept: "application/json" },
      maxBytes: limits.manifestBytes,
    });
    if (need === "optional" && isGone(response.status)) return { rows: [] };
    this.#bytes += response.body.length;
    if (this.#bytes > limits.archiveBytes) {
      throw overLimit(`The listing is larger than ${limits.archiveBytes} bytes.`, "--max-archive");
    }
    const page = jsonOf(requireSuccess(response, "part"), limits);
    const { nextCursor, next_cursor } = asObject(page.metadata);
    // Go writes an empty list as null.
    const items = page.servers === null ? [] : page.servers;
    if (!Array.isArray(items)) throw unreadable('The reply has no "servers" list.', url);
    const cursor = firstText(nextCursor, next_cursor);
    const rows = items.flatMap((item, index) => {
      const row = readRow(item);
      const place = { url, path: `/servers/${index}`, severity: "warning" } as const;
      if (!row) findings.add(protocolFinding("entry-dropped", "A server has no name.", place));
      return row ?? [];
    });
    return { rows, cursor };
  }
}
