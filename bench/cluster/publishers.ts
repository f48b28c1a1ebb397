import { handlerFor, type Page } from "#fixtures/loopback/pages";
import { type LoopbackWeb, startLoopbackWeb } from "#fixtures/loopback/web";
import { MEDIA_TYPES } from "#protocol/media-types";

const SERVICES = ["forecasts", "invoices", "routes"];
const TOOLS = ["list", "get", "create", "search"];

export const CARDS_A_PUBLISHER: number = SERVICES.length;

/** A host whose name starts with `empty` has only a home page. Any other has a catalog of three MCP cards. */
export function startPublishers(latencyMs: number): Promise<LoopbackWeb> {
  return startLoopbackWeb((host, path) => (request, response) => {
    setTimeout(handlerFor(pageOf, host, path), latencyMs, request, response);
  });
}

function pageOf(host: string, path: string): Page {
  if (path === "/") return `<!doctype html><title>${host}</title><p>Welcome`;
  if (host.startsWith("empty")) return undefined;
  if (path === "/.well-known/ard.json") return { entries: SERVICES.map((name) => entryOf(host, name)) };
  const service = SERVICES.find((name) => path === `/cards/${name}.json`);
  return service && cardOf(service);
}

function entryOf(host: string, name: string): object {
  return {
    identifier: `urn:air:${host}:${name}`,
    displayName: `${name} by ${host}`,
    type: MEDIA_TYPES.mcp,
    url: `https://${host}/cards/${name}.json`,
    description: `Find, read and create ${name} for your account`,
    representativeQueries: [`show my ${name}`, `add to my ${name}`],
  };
}

/** With no endpoint to probe, the requests that are timed are the crawl's alone. */
function cardOf(name: string): object {
  const inputSchema = { type: "object", properties: { id: { type: "string", description: `One of the ${name}` } } };
  return {
    serverInfo: { name, version: "1.0.0" },
    tools: TOOLS.map((verb) => ({ name: `${verb}_${name}`, description: `Use this to ${verb} ${name}`, inputSchema })),
  };
}
