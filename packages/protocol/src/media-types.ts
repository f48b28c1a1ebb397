import type { Kind } from "./entry.js";

export const MEDIA_TYPES = {
  mcp: "application/mcp-server-card+json",
  a2a: "application/a2a-agent-card+json",
  catalog: "application/ai-catalog+json",
  registry: "application/ai-registry+json",
  skill: "application/agent-skills+md",
  skillIndex: "application/agent-skills+json",
  skillZip: "application/agent-skills+zip",
  skillGzip: "application/agent-skills+gzip",
  plugin: "application/agent-plugins+zip",
  openapi: "application/vnd.oai.openapi+json",
  openapiYaml: "application/vnd.oai.openapi",
  linkset: "application/linkset+json",
  json: "application/json",
  yaml: "application/yaml",
  markdown: "text/markdown",
  html: "text/html",
  text: "text/plain",
  unknown: "application/octet-stream",
} as const;

/** Each family's kind, its leading type, and the subtypes that belong to it whatever their suffix. */
const FAMILIES: [Kind, string, string[]][] = [
  ["mcp", MEDIA_TYPES.mcp, ["mcp-server-card", "mcp-server", "mcp", "vnd.mcp"]],
  ["agent", MEDIA_TYPES.a2a, ["a2a-agent-card", "agent-card", "a2a"]],
  ["skill", MEDIA_TYPES.skill, ["agent-skills", "agent-skill", "agentskill", "agentskills", "ai-skill"]],
  ["other", MEDIA_TYPES.plugin, ["agent-plugins", "agent-plugin"]],
  ["api", MEDIA_TYPES.openapi, ["vnd.oai.openapi", "openapi", "swagger"]],
  ["registry", MEDIA_TYPES.registry, ["ai-registry"]],
  ["catalog", MEDIA_TYPES.catalog, ["ai-catalog", "ard"]],
  ["catalog", MEDIA_TYPES.linkset, ["linkset"]],
  ["other", MEDIA_TYPES.yaml, ["yaml", "x-yaml"]],
];

const FAMILY_OF_SUBTYPE = new Map(FAMILIES.flatMap(([, type, subtypes]) => subtypes.map((name) => [name, type])));
const KIND_OF_FAMILY = new Map(FAMILIES.map(([kind, type]) => [type, kind]));

/** One lower-case type without parameters, which is the same for all of a type's aliases. */
export function typeFamily(type: string): string {
  if (KIND_OF_FAMILY.has(type)) return type;
  const [head = "", ...parameters] = type.toLowerCase().split(";");
  const essence = head.trim();
  if (parameters.some((parameter) => /urn:air?:agent-skills/.test(parameter))) return MEDIA_TYPES.skill;
  const subtype = /^(?:application|text)\/([^+]+)/.exec(essence)?.[1];
  return FAMILY_OF_SUBTYPE.get(subtype ?? "") ?? essence;
}

export function kindOfType(type: string): Kind {
  return KIND_OF_FAMILY.get(typeFamily(type)) ?? "other";
}
