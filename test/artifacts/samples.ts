import { readArtifact } from "#artifacts/read";
import { DEFAULT_LIMITS } from "#protocol/limits";

export const ARTIFACT_URL = "https://tides.example/docs/artifact";

/** Reads text as it is, and anything else as its JSON. */
export function read(document: unknown, options: { url?: string; type?: string; keepPrivateEndpoints?: boolean } = {}) {
  const text = typeof document === "string" ? document : JSON.stringify(document);
  const artifact = readArtifact({ text }, { url: ARTIFACT_URL, limits: DEFAULT_LIMITS, ...options });
  const [profile] = artifact.profiles;
  return { ...artifact, profile, facts: profile?.facts, codes: artifact.findings.map(({ code }) => code) };
}

export const HARBOUR = { type: "object", properties: { harbour: { type: "string" } }, required: ["harbour"] };

export const EARLY_MCP_CARD = {
  version: "1.0",
  serverInfo: { name: "tides", title: "Tide tables", version: "2.1.0", description: "High and low water" },
  transport: { type: "streamableHttp", endpoint: "/mcp" },
  authentication: { required: true, schemes: [{ type: "OAuth 2.1" }, "api_key"] },
  tools: [
    { name: "next_tide", description: "The next high water", inputSchema: HARBOUR, outputSchema: { type: "string" } },
  ],
};

export const SERVER_JSON = {
  name: "example.tides/tables",
  description: "High and low water",
  version: "1.2.0",
  packages: [
    {
      registryType: "npm",
      identifier: "tide-tables",
      version: "1.2.0",
      transport: { type: "sse", url: "http://localhost:3000" },
    },
  ],
  remotes: [
    { type: "sse", url: "https://{sea}.tides.example/sse", variables: { sea: { default: "north" } } },
    {
      type: "streamable-http",
      url: "https://{tenant}.tides.example/mcp",
      headers: [{ name: "X-Key", isSecret: true }],
    },
  ],
};

export const AGENT_CARD = {
  name: "Ferry desk",
  description: "Books crossings",
  version: "3.0.0",
  supportedInterfaces: [
    { url: "https://ferry.example/a2a", protocolBinding: "JSONRPC", protocolVersion: "1.0" },
    { url: "https://ferry.example/a2a", protocolBinding: "JSONRPC", protocolVersion: "0.3" },
    { url: "grpc.ferry.example:443", protocolBinding: "GRPC" },
  ],
  capabilities: { streaming: true },
  securitySchemes: { token: { httpAuthSecurityScheme: { scheme: "Bearer" } }, sso: { oauth2SecurityScheme: {} } },
  defaultInputModes: ["text"],
  defaultOutputModes: ["application/json"],
  skills: [
    {
      id: "book",
      name: "Book a ferry",
      tags: ["travel"],
      examples: ["a ferry to the island", '{"to":"island"}'],
      outputModes: ["application/pdf"],
      securityRequirements: [{ schemes: { sso: { list: ["tickets"] } } }],
    },
  ],
};

export const PRODUCT = "0b0e7c52-5d1c-4a8e-9f3b-6a2d4c8e1f70";
export const LISTING = {
  protocol_version: "0.1.0",
  name: "Cargo auditor",
  capabilities: [
    { id: "audit", name: "Audit manifests", tags: ["cargo"], input_modes: ["text/csv"], output_modes: ["text/plain"] },
  ],
  meta_models: [{ product_id: PRODUCT, layers: ["b2.204"] }],
  work_modes: ["process-based"],
  runtime: { binding: "mcp", endpoint: "https://cargo.example/mcp" },
  sla: { response_time: "P1DT30M", availability: "99.9%" },
  pricing: { scheme: "fixed", amount: 0 },
};

export const COREASON = {
  apiVersion: "coreason.ai/v2",
  metadata: { name: "Harbour crew", version: "1.0.0", requires_auth: true },
  definitions: {
    pilot: {
      type: "agent",
      name: "Pilot",
      role: "Harbour pilot",
      goal: "Guide ships in",
      interface: { inputs: HARBOUR },
    },
    radio: { type: "agent", capabilities: { type: "atomic", delivery_mode: ["sse"], history_support: false } },
    chart: { type: "tool" },
  },
};

export const ASP = {
  asp: {
    services: {
      moorings: {
        rest: { endpoint: "https://port.example/v1", schema: "/openapi.yaml" },
        mcp: { endpoint: "https://port.example/mcp" },
        a2a: { endpoint: "https://port.example/a2a", agentCard: "https://port.example/card.json" },
        websocket: { endpoint: "wss://port.example/live", schema: "https://port.example/asyncapi.yaml" },
      },
    },
    capabilities: [
      { name: "dev.asp.services.fulfillment", version: "2026-02-19", extends: "dev.ucp.shopping.checkout" },
      { name: "example.port.berths", extends: "dev.asp.services.fulfillment" },
    ],
  },
};

export const UCP = {
  ucp: {
    services: {
      "dev.ucp.shopping": [
        { transport: "rest", endpoint: "https://chandler.example/ucp", schema: "https://chandler.example/rest.json" },
        { transport: "a2a", endpoint: "https://chandler.example/card.json" },
        { transport: "embedded" },
      ],
    },
    capabilities: {
      "dev.ucp.shopping.discount": [
        { version: "2026-04-08", extends: ["dev.ucp.shopping.cart", "dev.ucp.shopping.checkout"] },
      ],
    },
  },
};

export const TOOL_MANIFEST = {
  name: "Knots",
  version: 2,
  baseUrl: "https://knots.example/api",
  auth: { type: "oauth2", scopes: ["knots:read"] },
  tools: [
    {
      name: "find",
      description: "Find a knot",
      tags: ["rope"],
      version: "1.1",
      method: "get",
      endpoint: "/find",
      inputSchema: HARBOUR,
    },
    { name: "add", scopes: "knots:write admin", parameters: [{ name: "title", type: "string", required: true }] },
  ],
};

export const OPENRPC = {
  openrpc: "1.3.2",
  info: { title: "Buoys" },
  servers: [{ url: "wss://buoys.example/rpc" }],
  methods: [
    {
      name: "read",
      summary: "Read a buoy",
      params: [{ $ref: "#/components/contentDescriptors/id" }],
      result: { schema: { type: "number" } },
    },
  ],
  components: { contentDescriptors: { id: { name: "id", required: true, schema: { type: "integer" } } } },
};

export const OPENAPI = {
  openapi: "3.1.0",
  info: { title: "Berths", version: "1.0.0" },
  servers: [{ url: "/v1" }, { url: "https://{port}.berths.example" }],
  security: [{ sso: ["read"] }],
  paths: {
    "/berths/{id}": {
      parameters: [{ $ref: "#/components/parameters/id" }],
      get: { summary: "Watch a berth", responses: { 200: { content: { "text/event-stream": {} } } } },
      put: {
        operationId: "reserve",
        tags: ["booking"],
        security: [{ sso: ["write"] }],
        requestBody: { content: { "application/json": { schema: { $ref: "#/components/schemas/Stay" } } } },
        responses: { 201: { $ref: "#/components/responses/Stay" }, 404: { content: { "text/plain": {} } } },
      },
    },
  },
  components: {
    parameters: { id: { name: "id", in: "path", schema: { type: "integer" } } },
    responses: { Stay: { content: { "application/json": { schema: { $ref: "#/components/schemas/Stay" } } } } },
    schemas: {
      Stay: { type: "object", required: ["nights"], properties: { nights: { $ref: "#/components/schemas/Count" } } },
      Count: { type: "integer" },
    },
    securitySchemes: { sso: { type: "oauth2" } },
  },
};

export const SWAGGER = {
  swagger: "2.0",
  info: { title: "Locks" },
  host: "locks.example",
  basePath: "/v2",
  schemes: ["http", "https"],
  consumes: ["application/xml"],
  produces: ["application/json"],
  securityDefinitions: { login: { type: "basic" } },
  paths: {
    "/open": {
      post: {
        parameters: [
          { name: "gate", in: "query", type: "string" },
          {
            name: "queue",
            in: "body",
            required: true,
            schema: { type: "array", items: { $ref: "#/definitions/Stop" } },
          },
        ],
        responses: { default: { schema: { type: "boolean" } } },
      },
    },
  },
  definitions: { Stop: HARBOUR },
};

export const SKILLS_INDEX = {
  skills: [
    { name: "splice", description: "Join two ropes", type: "skill-md", url: "/skills/splice/SKILL.md" },
    { name: "rig", type: "archive", url: "https://cdn.example/rig.zip" },
    { name: "moor", files: ["SKILL.md"] },
    { id: "reef", title: "Reef a sail" },
  ],
};

export const API_CATALOG = {
  linkset: [
    {
      anchor: ARTIFACT_URL,
      item: [{ href: "https://api.tides.example/", title: "Tides" }, { href: "https://waves.example/api" }],
      "api-catalog": "/more",
    },
    {
      anchor: "https://api.tides.example/",
      "service-desc": [{ href: "/openapi.yaml" }, { href: "/openapi.json", type: "application/json" }],
      "service-meta": [{ href: "/prices.md" }, { href: "/mcp/server-card" }],
      security: [{ title: "none" }],
    },
    { anchor: "https://wind.example/v1", "service-doc": [{ href: "https://wind.example/manual", title: "Wind" }] },
  ],
};
