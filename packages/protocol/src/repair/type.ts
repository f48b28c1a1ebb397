import { LONGEST_MEDIA_TYPE, MEDIA_TYPE_PATTERN } from "../entry-schema.js";
import { firstText, type JsonObject } from "../json.js";
import { MEDIA_TYPES } from "../media-types.js";
import type { Target } from "./target.js";

const MEDIA_TYPE = new RegExp(MEDIA_TYPE_PATTERN);

const BY_WORD: [RegExp, string][] = [
  [/^mcp(?:server)?(?:card)?$/, MEDIA_TYPES.mcp],
  [/^(?:a2a|(?:a2a)?agent(?:card)?)$/, MEDIA_TYPES.a2a],
  [/^(?:agent|ai)?skills?$/, MEDIA_TYPES.skill],
  [/^(?:openapi|swagger)$/, MEDIA_TYPES.openapi],
  [/^(?:ai)?catalog$/, MEDIA_TYPES.catalog],
  [/^(?:ai)?registry$/, MEDIA_TYPES.registry],
  [/^(?:web(?:app|application|site|page)|html)$/, MEDIA_TYPES.html],
];

const BY_PATH: [RegExp, string][] = [
  [/\/(?:ard|ai-catalog)\.json$/, MEDIA_TYPES.catalog],
  [/\/(?:server-card(?:\.json)?|mcp\.json|server\.json)$/, MEDIA_TYPES.mcp],
  [/\/agent(?:-card)?\.json$/, MEDIA_TYPES.a2a],
  [/\/skill\.md$/, MEDIA_TYPES.skill],
  [/\/(?:openapi|swagger)\.json$/, MEDIA_TYPES.openapi],
  [/\/(?:openapi|swagger)\.ya?ml$/, MEDIA_TYPES.openapiYaml],
  [/\/api-catalog$/, MEDIA_TYPES.linkset],
  [/\.json$/, MEDIA_TYPES.json],
  [/\.ya?ml$/, MEDIA_TYPES.yaml],
  [/\.md$/, MEDIA_TYPES.markdown],
  [/\.txt$/, MEDIA_TYPES.text],
  [/\.xml$/, "application/xml"],
  [/(?:\.html?|\/)$/, MEDIA_TYPES.html],
];

const CURRENT_SPELLING = new Map<string, string>([
  ["application/mcp-server+json", MEDIA_TYPES.mcp],
  ["application/ai-skill", MEDIA_TYPES.skill],
  ["application/ai-skill+md", MEDIA_TYPES.skill],
  ["application/ai-registry", MEDIA_TYPES.registry],
  ["application/ai-catalog", MEDIA_TYPES.catalog],
]);

/** The first value that is a media type. */
export function statedType(...values: unknown[]): string | undefined {
  return values
    .map((value) => firstText(value))
    .find((type) => type !== undefined && type.length <= LONGEST_MEDIA_TYPE && MEDIA_TYPE.test(type));
}

/** From a word given as the type, else from the artifact's file name or shape. */
export function guessType(members: JsonObject, { url, data }: Target): string {
  const word = (firstText(members.type) ?? "").toLowerCase().replace(/[^a-z0-9]/g, "");
  const named = BY_WORD.find(([pattern]) => pattern.test(word))?.[1];
  if (named) return named;
  if (data) return Array.isArray(data.entries) ? MEDIA_TYPES.catalog : MEDIA_TYPES.json;
  const path = new URL(url).pathname.toLowerCase();
  return BY_PATH.find(([pattern]) => pattern.test(path))?.[1] ?? MEDIA_TYPES.unknown;
}

export function newerSpelling(type: string): string | undefined {
  return CURRENT_SPELLING.get(type);
}
