import { MEDIA_TYPES } from "#protocol/media-types";

interface WellKnownFormat {
  /** The usual path first. The others are older or rarer names for the same document. */
  paths: readonly string[];
  /** For the Accept header. What a path holds is decided by content, since many sites answer every path. */
  type: string;
}

/** Where each format is published on a domain that has no catalog. */
export const WELL_KNOWN_PATHS: readonly WellKnownFormat[] = [
  { type: MEDIA_TYPES.a2a, paths: ["/.well-known/agent-card.json", "/.well-known/agent.json"] },
  {
    type: MEDIA_TYPES.mcp,
    paths: [
      "/.well-known/mcp/server-card.json",
      "/.well-known/mcp.json",
      "/.well-known/mcp/server.json",
      "/mcp/server-card",
    ],
  },
  { type: MEDIA_TYPES.json, paths: ["/.well-known/asp"] },
  { type: MEDIA_TYPES.json, paths: ["/.well-known/ucp"] },
  { type: MEDIA_TYPES.json, paths: ["/.well-known/tools", "/.well-known/tools.json"] },
  { type: MEDIA_TYPES.json, paths: ["/discovery"] },
  { type: MEDIA_TYPES.json, paths: ["/.well-known/agent-skills/index.json", "/.well-known/skills/index.json"] },
  { type: MEDIA_TYPES.linkset, paths: ["/.well-known/api-catalog"] },
  { type: MEDIA_TYPES.openapi, paths: ["/openapi.json", "/.well-known/openapi.json"] },
];
