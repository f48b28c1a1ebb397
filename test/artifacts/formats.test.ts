import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { operationsOfTools } from "#artifacts/mcp-tools";
import { readArtifact } from "#artifacts/read";
import { DEFAULT_LIMITS } from "#protocol/limits";
import { MEDIA_TYPES } from "#protocol/media-types";
import {
  AGENT_CARD,
  ASP,
  COREASON,
  EARLY_MCP_CARD,
  HARBOUR,
  LISTING,
  PRODUCT,
  read,
  SERVER_JSON,
  UCP,
} from "./samples.js";

describe("MCP", () => {
  it("reads an early card", () => {
    expect(read(EARLY_MCP_CARD).profile).toStrictEqual({
      name: "Tide tables",
      description: "High and low water",
      version: "2.1.0",
      type: MEDIA_TYPES.mcp,
      facts: {
        kind: "mcp",
        format: "mcp-card",
        endpoints: [{ url: "https://tides.example/mcp", protocol: "mcp", transport: "streamable-http" }],
        operations: [{ ...EARLY_MCP_CARD.tools[0], parameters: ["harbour"] }],
        operationCount: 1,
        auth: ["oauth2", "apiKey"],
      },
    });
  });

  it("reads server.json, fills placeholders that have a default and marks the others", () => {
    expect(read(SERVER_JSON).facts).toStrictEqual({
      kind: "mcp",
      format: "mcp-server-json",
      serverName: "example.tides/tables",
      endpoints: [
        { url: "https://north.tides.example/sse", protocol: "mcp", transport: "sse" },
        { url: "https://{tenant}.tides.example/mcp", protocol: "mcp", transport: "streamable-http", template: true },
      ],
      packages: [{ registry: "npm", name: "tide-tables", version: "1.2.0" }],
      auth: ["apiKey"],
    });
    expect(read({ ...SERVER_JSON, packages: undefined }).facts?.format).toBe("mcp-card");
  });

  it("reads snake_case server.json, and takes no placeholder for a version", () => {
    const { profile } = read({
      name: "a",
      version: "{VERSION}",
      version_detail: { version: "0.1" },
      packages: [{ registry_name: "pypi", name: "a" }],
    });
    expect(profile).toMatchObject({ version: "0.1", facts: { packages: [{ registry: "pypi", name: "a" }] } });
  });

  it.each([
    [{ protocol: "MCP", url: "https://mcp.tides.example" }, ["https://mcp.tides.example"]],
    [{ transport: "sse", serverUrl: "https://tides.example/sse" }, ["https://tides.example/sse"]],
    [{ serverInfo: {}, endpoints: { mcp: "/mcp", docs: "/docs" } }, ["https://tides.example/mcp"]],
    [{ serverInfo: {}, url: "https://tides.example/" }, undefined],
    [{ serverInfo: {}, transport: { type: "stdio", endpoint: "npx tides" } }, undefined],
    [{ serverInfo: {}, transport: { type: "webmcp", endpoint: "https://tides.example/" } }, undefined],
  ])("finds the endpoints of %j", (card, urls) => {
    const { facts, codes } = read(card);
    expect([facts?.format, facts?.endpoints?.map(({ url }) => url), codes]).toEqual(["mcp-card", urls, []]);
  });

  it("finds tools under capabilities, and none in a dynamic list", () => {
    expect(read({ serverInfo: {}, capabilities: { tools: { available: ["a"] } } }).facts?.operations).toEqual([
      { name: "a" },
    ]);
    expect(read({ serverInfo: {}, tools: ["dynamic"] }).facts).toEqual({ kind: "mcp", format: "mcp-card" });
  });

  it("lets the type decide only when the content does not", () => {
    const formatOf = (value: object, type: string) =>
      readArtifact({ value }, { type, limits: DEFAULT_LIMITS }).profiles[0]?.facts.format;
    const { tools } = EARLY_MCP_CARD;
    expect(formatOf({ tools }, MEDIA_TYPES.mcp)).toBe("mcp-card");
    expect(formatOf({ tools }, MEDIA_TYPES.json)).toBe("tool-manifest");
    expect(formatOf({ name: "a", description: "b" }, MEDIA_TYPES.mcp)).toBe("mcp-card");
    expect(formatOf(AGENT_CARD, MEDIA_TYPES.mcp)).toBe("a2a-card");
  });

  it("gives a profile for each live server on a registry page", () => {
    const deleted = {
      server: { ...SERVER_JSON, name: "a/b" },
      _meta: { "io.modelcontextprotocol.registry/official": { status: "deleted" } },
    };
    expect(read({ servers: [{ server: SERVER_JSON }, deleted], metadata: {} })).toMatchObject({
      shape: "collection",
      profiles: [{ key: SERVER_JSON.name }],
    });
  });

  it("reads a live tool list as it reads a card's", () => {
    expect(operationsOfTools([...EARLY_MCP_CARD.tools, null, {}])).toEqual(read(EARLY_MCP_CARD).facts?.operations);
  });
});

describe("A2A", () => {
  it("reads a 1.0 card", () => {
    const { profile } = read(AGENT_CARD);
    expect(profile).toMatchObject({
      name: "Ferry desk",
      version: "3.0.0",
      tags: ["travel"],
      examples: ["a ferry to the island"],
    });
    expect(profile?.facts).toMatchObject({
      kind: "agent",
      endpoints: [
        { url: "https://ferry.example/a2a", protocol: "a2a", transport: "jsonrpc" },
        { url: "grpc.ferry.example:443", protocol: "a2a", transport: "grpc" },
      ],
      operations: [
        {
          id: "book",
          name: "Book a ferry",
          inputModes: ["text/plain"],
          outputModes: ["application/pdf"],
          scopes: ["tickets"],
        },
      ],
      auth: ["bearer", "oauth2"],
      streaming: true,
    });
  });

  it("reads a 0.3 card and a 0.2 card", () => {
    const card = { name: "Ferry desk", url: "https://ferry.example/rest", skills: [{ id: "book" }] };
    const later = {
      preferredTransport: "REST",
      additionalInterfaces: [{ url: "/rpc", transport: "JSONRPC" }],
      securitySchemes: { key: { type: "apiKey" } },
    };
    expect(read({ ...card, ...later }).facts).toMatchObject({
      endpoints: [
        { url: card.url, transport: "http+json" },
        { url: "https://tides.example/rpc", transport: "jsonrpc" },
      ],
      auth: ["apiKey"],
    });
    expect(read({ ...card, authentication: { schemes: ["Basic"] } }).facts).toStrictEqual({
      kind: "agent",
      format: "a2a-card",
      endpoints: [{ url: card.url, protocol: "a2a", transport: "jsonrpc" }],
      operations: [{ name: "book" }],
      operationCount: 1,
      auth: ["basic"],
    });
  });
});

describe("Orkestron", () => {
  it("reads a whole listing", () => {
    const { facts, codes } = read(LISTING);
    expect(codes).toEqual([]);
    expect(facts).toStrictEqual({
      kind: "agent",
      format: "orkestron",
      endpoints: [{ url: "https://cargo.example/mcp", protocol: "mcp" }],
      operations: [
        {
          id: "audit",
          name: "Audit manifests",
          tags: ["cargo"],
          inputModes: ["text/csv"],
          outputModes: ["text/plain"],
        },
      ],
      operationCount: 1,
      pricing: { scheme: "fixed", amount: 0, currency: "USD" },
      sla: { responseSeconds: 88_200, availability: 99.9 },
      workModes: ["process-based"],
      metaModels: [{ productId: PRODUCT, layers: ["b2.204"] }],
    });
  });

  it("gives a hosted agent no URL", () => {
    expect(
      read({ ...LISTING, runtime: { binding: "hosted", endpoint: "https://cargo.example/" } }).facts?.endpoints,
    ).toEqual([{ protocol: "hosted" }]);
  });

  it.each([
    [
      { response_time: "P1M", availability: "0.995" },
      { responseSeconds: 2_592_000, availability: 99.5 },
    ],
    [
      { response_time: "PT0.5S", availability: "99,5 %" },
      { responseSeconds: 0.5, availability: 99.5 },
    ],
    [{ response_time: "P2Dx", availability: "120%" }, undefined],
  ])("reads the SLA %j", (sla, expected) => {
    const { facts, codes } = read({ ...LISTING, sla });
    expect([facts?.sla, codes.length]).toEqual([expected, expected ? 0 : 2]);
  });

  it("points at each breach of the schema, and reads the rest", () => {
    const { facts, findings } = read({
      ...LISTING,
      work_modes: undefined,
      pricing: { scheme: "free", amount: -1 },
      capabilities: [{ id: "A b", name: "a" }],
      logo: 1,
    });
    expect(findings.map(({ code, path }) => `${code} ${path}`)).toEqual(
      ["/capabilities/0/id", "/work_modes", "/pricing/scheme", "/logo"].map((path) => `invalid-listing ${path}`),
    );
    expect([facts?.pricing, facts?.operationCount]).toEqual([{ scheme: "free", currency: "USD" }, 1]);
  });
});

describe("Coreason", () => {
  it("gives each agent a profile, with the defaults and the old spelling", () => {
    const { shape, profiles } = read(stringify(COREASON));
    expect(shape).toBe("collection");
    expect(profiles).toMatchObject([
      {
        key: "pilot",
        name: "Pilot",
        description: "Harbour pilot. Guide ships in",
        type: MEDIA_TYPES.yaml,
        facts: {
          architecture: "graph",
          deliveryMode: "request_response",
          streaming: false,
          historySupport: true,
          auth: ["required"],
          operations: [{ inputSchema: HARBOUR }],
        },
      },
      {
        key: "radio",
        name: "radio",
        facts: { architecture: "atomic", deliveryMode: "server_sent_events", streaming: true, historySupport: false },
      },
    ]);
  });

  it("gives one profile for one agent, and for none", () => {
    expect(read({ definitions: { pilot: COREASON.definitions.pilot } })).toMatchObject({
      shape: "single",
      profile: { name: "Pilot" },
    });
    const recipe = read("apiVersion: coreason.ai/v2\nmetadata: {name: Docking}\n");
    expect([recipe.shape, recipe.profile?.name, recipe.facts]).toEqual([
      "single",
      "Docking",
      { kind: "agent", format: "coreason" },
    ]);
  });
});

describe("ASP and UCP", () => {
  it("reads ASP's four bindings and its capabilities", () => {
    const { facts, codes } = read(ASP);
    expect([facts?.kind, facts?.format, facts?.streaming, codes]).toEqual(["service", "asp", true, []]);
    expect(facts?.endpoints).toEqual([
      { protocol: "rest", url: "https://port.example/v1", schemaUrl: "https://tides.example/openapi.yaml" },
      { protocol: "mcp", url: "https://port.example/mcp" },
      { protocol: "a2a", url: "https://port.example/a2a", schemaUrl: "https://port.example/card.json" },
      { protocol: "websocket", url: "wss://port.example/live", schemaUrl: "https://port.example/asyncapi.yaml" },
    ]);
    expect(facts?.operations?.[0]).toEqual({
      name: "dev.asp.services.fulfillment",
      version: "2026-02-19",
      extends: ["dev.ucp.shopping.checkout"],
    });
  });

  it("reads UCP's later layout, with or without its wrapping member", () => {
    const { facts } = read(UCP);
    expect(facts).toMatchObject({
      format: "ucp",
      endpoints: [
        { protocol: "rest", schemaUrl: "https://chandler.example/rest.json" },
        { protocol: "a2a", url: "https://chandler.example/card.json", transport: "agent-card" },
      ],
      operations: [
        {
          name: "dev.ucp.shopping.discount",
          version: "2026-04-08",
          extends: ["dev.ucp.shopping.cart", "dev.ucp.shopping.checkout"],
        },
      ],
    });
    expect(read(UCP.ucp).facts).toEqual(facts);
  });

  it("reports an extends that names nothing", () => {
    expect(read({ asp: { capabilities: ASP.asp.capabilities.slice(1) } }).findings).toMatchObject([
      { code: "unknown-extends", path: "/asp/capabilities/0/extends" },
    ]);
  });
});
