import type { Handler } from "#fixtures/loopback/pages";

interface Row {
  server: { name: string; version: string };
  status: string;
  updatedAt: number;
}

/** The official MCP registry's read API: the latest flag passes to the highest version left, with no new stamp. */
export class LoopbackRegistry {
  rows: Row[] = [];
  /** May give a handler that answers in the registry's place. */
  interfere?: (url: URL) => Handler | false;
  readonly queries: string[] = [];
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Versions must come in rising order. */
  publish(server: Row["server"]) {
    this.rows.push({ server, status: "active", updatedAt: this.#now() });
  }

  mark(name: string, version: string, status: string) {
    const row = this.rows.find(({ server }) => server.name === name && server.version === version);
    Object.assign(row as Row, { status, updatedAt: this.#now() });
  }

  readonly handler: Handler = (request, response) => {
    const url = new URL(request.url ?? "", "https://registry.example");
    if (url.pathname === "/v0.1/servers") this.queries.push(url.search);
    const other = url.pathname.startsWith("/v0.1/") && this.interfere?.(url);
    if (other) return other(request, response);
    const reply = this.answer(url);
    response.writeHead(reply ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(reply ?? {}));
  };

  answer({ pathname, searchParams: query }: URL) {
    const latest = new Map(this.rows.map((row) => [row.server.name, row]));
    for (const row of this.rows) if (row.status !== "deleted") latest.set(row.server.name, row);
    const name = /^\/v0\.1\/servers\/([^/]+)\/versions$/.exec(pathname)?.[1];
    if (!name && pathname !== "/v0.1/servers") return undefined;
    const since = Date.parse(query.get("updated_since") ?? "");
    const keyOf = ({ server }: Row) => `${server.name}:${server.version}`;
    const rows = this.rows
      .filter((row) => (since ? row.updatedAt > since : row.status !== "deleted"))
      .filter((row) => !name || row.server.name === decodeURIComponent(name))
      .filter((row) => query.get("version") !== "latest" || latest.get(row.server.name) === row)
      .filter((row) => keyOf(row) > (query.get("cursor") ?? ""))
      .sort((one, other) => (keyOf(one) < keyOf(other) ? -1 : 1));
    if (name && rows.length === 0) return undefined;
    const page = rows.slice(0, Math.min(100, Number(query.get("limit") ?? 30)));
    const servers = page.map((row) => {
      const official = {
        status: row.status,
        updatedAt: new Date(row.updatedAt),
        isLatest: latest.get(row.server.name) === row,
      };
      return { server: row.server, _meta: { "io.modelcontextprotocol.registry/official": official } };
    });
    const nextCursor = rows.length > page.length ? keyOf(page[page.length - 1]) : undefined;
    return { servers, metadata: { count: page.length, nextCursor } };
  }
}
