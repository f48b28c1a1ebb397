import { normalDomain } from "../domain.js";
import { publisherOf } from "../identifier.js";
import { asObject, firstText, type JsonObject } from "../json.js";
import { clip } from "../text.js";
import { LONGEST, textOf } from "./values.js";

interface Identity {
  /** Valid, or empty when one must be minted. */
  identifier: string;
  publisher?: string;
  /** What to mint from. */
  name: string;
}

const ARD_URN = /^urn:air?:(?:did:web:)?([^:]+):(.+)$/is;

export function identityOf(members: JsonObject): Identity {
  const given = textOf(members.identifier) ?? firstText(members["@id"]);
  if (given === undefined) return { identifier: "", name: nameOfAnonymous(members) };
  const publisher = publisherOf(given);
  if (publisher) return { identifier: given, publisher, name: given.slice(given.indexOf(":", "urn:air:".length) + 1) };

  const [, host = "", name = ""] = ARD_URN.exec(given) ?? [];
  const identifier = `urn:air:${normalDomain(host.slice(0, 255))}:${name}`;
  const repairedPublisher = publisherOf(identifier);
  if (repairedPublisher) return { identifier, publisher: repairedPublisher, name };
  return { identifier: "", name: clip(nameIn(given), LONGEST.item) };
}

/** The identifier without the part that names its issuer. */
function nameIn(identifier: string): string {
  if (/^https?:/i.test(identifier)) return nameInUrl(identifier);
  return identifier.replace(/^(?:urn:(?:air?:)?)?(?:did:[^:]+:)[^:]+:(?=.)|^urn:(?:air?:)?[^:]+:(?=.)/i, "");
}

function nameInUrl(text: string): string {
  if (!URL.canParse(text)) return text;
  const { hostname, pathname, search, hash } = new URL(text);
  return `${pathname.replace(/^\/(?:\.well-known\/)?/, "")}${search}${hash}` || hostname || text;
}

/** A `name` beside a title is the less likely to be reworded. */
function nameOfAnonymous(members: JsonObject): string {
  const { displayName, url, data } = members;
  const { name, title, serverInfo, info } = asObject(data);
  const inline = firstText(name, title, asObject(serverInfo).name, asObject(info).title);
  return clip(
    firstText(members.name) ?? textOf(displayName) ?? inline ?? nameInUrl(firstText(url) ?? "entry"),
    LONGEST.item,
  );
}
