import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createCrawl } from "#crawler/crawl";
import type { CrawlJob, CrawlSettings } from "#crawler/types";
import { createWeb } from "#crawler/web/web";
import type { Pages } from "#fixtures/loopback/pages";
import type { Zone } from "#fixtures/loopback/zone";
import { DEFAULT_LIMITS, type Limits } from "#protocol/limits";
import { MEDIA_TYPES } from "#protocol/media-types";
import type { Snapshot } from "#protocol/snapshot";
import { openNetwork } from "../net/support.js";

export const ARD = "a.example/.well-known/ard.json";
export const OLD = "a.example/.well-known/ai-catalog.json";
export const SHELL = "<!doctype html><html><head><title>App</title></head><body><main></main></body></html>";

type Options = Partial<Omit<CrawlSettings, "limits">> & { limits?: Partial<Limits>; zone?: Zone; timeoutMs?: number };

export const settingsWith = ({ limits, ...rest }: Options = {}): CrawlSettings => ({
  probe: "all",
  liveTools: true,
  admission: {},
  now: Date.now,
  limits: { ...DEFAULT_LIMITS, ...limits },
  ...rest,
});

/** An entry of a.example, or of the host that `name` gives as `host:name`. */
export function listing(name: string, rest: Record<string, unknown> = {}) {
  const [host, own] = name.includes(":") ? name.split(":") : ["a.example", name];
  const target = "data" in rest ? {} : { url: `https://${host}/${own}.json` };
  return { identifier: `urn:air:${host}:${own}`, displayName: own, type: MEDIA_TYPES.mcp, ...target, ...rest };
}

export const nested = (name: string, rest = {}) => listing(name, { type: MEDIA_TYPES.catalog, ...rest });
export const catalog = (...entries: unknown[]) => ({ entries });

export const mcpCard = (name: string, rest = {}) => ({
  serverInfo: { name },
  description: `What ${name} does`,
  transport: { type: "streamable-http", endpoint: "/mcp" },
  tools: [{ name: `use_${name}`, inputSchema: { type: "object", properties: { port: { type: "string" } } } }],
  ...rest,
});

export const agentCard = (name: string) => ({
  name,
  description: `What ${name} does`,
  supportedInterfaces: [{ url: "https://a.example/a2a", protocolBinding: "JSONRPC" }],
  skills: [{ id: "plan", name: "Plan a crossing" }],
});

export const jsonLd = (value: unknown) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;

type Entries = Pick<Snapshot, "entries">;
export const namesIn = ({ entries }: Entries) => entries.map(({ displayName }) => displayName).sort();
export const identifiersIn = ({ entries }: Entries) => entries.map(({ identifier }) => identifier).sort();
export const entryNamed = ({ entries }: Entries, name: string) =>
  entries.find(({ displayName }) => displayName === name);
export const findingIn = ({ report }: Snapshot, code: string) => report.findings.find((found) => found.code === code);
/** The codes of the warnings and errors. */
export const faultsIn = ({ report }: Snapshot) => [
  ...new Set(report.findings.filter(({ severity }) => severity !== "info").map(({ code }) => code)),
];

/** A crawler over a loopback web. Like an index, it hands each crawl the source's last snapshot. */
export async function openCrawler(pages: Pages = {}, { zone, timeoutMs = 20_000, ...options }: Options = {}) {
  const { site, network, paths } = await openNetwork(pages, { timeoutMs }, zone);
  const clock = { time: Date.UTC(2026, 0, 1) };
  const settings = settingsWith({ now: () => clock.time, ...options });
  const web = createWeb({ network, delayMs: 0, limits: settings.limits, now: settings.now });
  const last = new Map<string, Pick<Snapshot, "documents" | "entries">>();
  async function crawl(source = "a.example", job: Partial<CrawlJob> = {}) {
    site.requests.length = 0;
    const snapshot = await createCrawl(web, settings)({ source, addedBy: "seeded", ...job }, last.get(source));
    last.set(source, structuredClone(snapshot));
    return snapshot;
  }
  return { crawl, clock, last, paths, settings, site, web };
}

/** Writes files to a folder that goes when the test ends, and gives a function from names to paths. */
export function writeFiles(files: Record<string, unknown>, folder = mkdtempSync(join(tmpdir(), "ardex-files-"))) {
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return (name = "") => join(folder, name);
}
