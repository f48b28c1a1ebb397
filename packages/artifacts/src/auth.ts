import { asObject, asTexts, firstText, isObject } from "#protocol/json";
import { asList, keysOf, membersOf, wordOf } from "./values.js";

/** One name for each scheme, whatever the format calls it. The names are OpenAPI's where it has one. */
const SCHEMES: [RegExp, string][] = [
  [/^(?:none|noauth|public|anonymous|open)$/, "none"],
  [/^oauth/, "oauth2"],
  [/^(?:openid|oidc)/, "openIdConnect"],
  [/^x?api(?:key|token)/, "apiKey"],
  [/^(?:http)?bearer|^jwt$|^token$/, "bearer"],
  [/^(?:http)?basic/, "basic"],
  [/^(?:mutualtls|mtls)/, "mutualTLS"],
];

const LONGEST_NAME = 40;

/** From an improvised `auth` or `authentication` member: a word, a list, or an object with `type` or `schemes`. */
export function authOf(value: unknown): string[] {
  if (typeof value === "boolean") return [value ? "required" : "none"];
  if (!isObject(value)) return asTexts(asList(value).map(schemeOf));
  const lists = [value.schemes, value.methods, value.types, value.alternative_methods];
  const schemes = asTexts([value, ...lists.flatMap(schemesIn)].map(schemeOf));
  if (value.required === false) return asTexts([...schemes, "none"]);
  return schemes.length === 0 && value.required === true ? ["required"] : schemes;
}

/** From OpenAPI's and A2A's map of schemes and list of requirements. An empty requirement lets anyone in. */
export function authOfSecurity(schemes: unknown, requirements: unknown): string[] {
  const named = asTexts(schemesIn(schemes).map(schemeOf));
  const isOptional = asList(requirements).some((requirement) => keysOf(requirement).length === 0);
  const isOpen = named.length === 0 && Array.isArray(requirements) && requirements.length === 0;
  return isOptional || isOpen ? asTexts([...named, "none"]) : named;
}

/** From a list of requirements, in OpenAPI's form or A2A 1.0's. */
export function scopesOfSecurity(requirements: unknown): string[] {
  const scopeLists = asList(requirements).flatMap((item) => membersOf(asObject(item).schemes ?? item));
  return asTexts(scopeLists.flatMap(([, scopes]) => asList(asObject(scopes).list ?? scopes)));
}

function schemesIn(value: unknown): unknown[] {
  if (!isObject(value)) return asList(value);
  return "type" in value ? [value] : membersOf(value).map(([name, scheme]) => (schemeOf(scheme) ? scheme : name));
}

function schemeOf(value: unknown): string | undefined {
  const object = asObject(value);
  const wrapper = keysOf(object).find((key) => key.endsWith("SecurityScheme"));
  const type = firstText(value, object.type, object.auth_type, wrapper, object.scheme, object.method);
  const isHttp = /^http(?:AuthSecurityScheme)?$/i.test(type ?? "");
  const name = isHttp ? firstText(asObject(wrapper && object[wrapper]).scheme, object.scheme, "http") : type;
  const word = wordOf(name);
  return (
    SCHEMES.find(([pattern]) => pattern.test(word))?.[1] ?? (name && name.length <= LONGEST_NAME ? name : undefined)
  );
}
