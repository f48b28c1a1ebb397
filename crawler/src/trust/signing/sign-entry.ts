import { FlattenedSign } from "jose";
import { asObject, type JsonObject, withoutBlanks } from "#protocol/json";
import type { Respelled } from "#protocol/repair/spelling";
import { canonicalBytes, digestOf } from "../digest.js";
import { CATALOG_JWS_TYPE, CATALOG_PROFILE } from "../trust-manifests.js";
import type { SigningKey } from "./key-file.js";

export interface Period {
  issuedAt: string;
  expiresAt?: string;
}

/** This entry cannot be signed, though others may be. */
export class Unsignable extends Error {}

/**
 * The members that sign an entry. That is ARD's `trustManifest`, and AI Catalog's `trustManifests` for an entry that
 * has them. Attestations and other claims already there are kept, and so come under the signature.
 */
export async function signedMembers(
  { members, renamed }: Respelled,
  artifact: Uint8Array,
  key: SigningKey,
  period: Period,
): Promise<JsonObject> {
  const { identifier, type, version, trustManifest, trustManifests } = members;
  if (typeof identifier !== "string" || typeof type !== "string") throw new Unsignable("it has no identifier or type");
  const digest = digestOf(artifact);
  const subject = withoutBlanks({ identifier, type, version, digest });
  const signed: JsonObject = { digest };
  if (Array.isArray(trustManifests)) {
    const isOwn = (manifest: unknown): boolean => asObject(manifest).contributor === key.did;
    const manifests: unknown[] = trustManifests.some(isOwn)
      ? trustManifests
      : [...trustManifests, { contributor: key.did }];
    signed.trustManifests = await Promise.all(
      manifests.map((manifest) =>
        isOwn(manifest) ? inCatalogForm({ ...asObject(manifest), subject }, key, period) : manifest,
      ),
    );
  }
  if (trustManifest !== undefined || !Array.isArray(trustManifests)) {
    const member = renamed.get("trustManifest") ?? "trustManifest";
    signed[member] = await inArdForm({ identity: key.did, ...asObject(trustManifest), subject }, key, period);
  }
  return signed;
}

async function inArdForm(manifest: JsonObject, key: SigningKey, period: Period): Promise<JsonObject> {
  const { signature: _old, expiresAt: _expired, ...kept } = manifest;
  const claims = { ...kept, identity: key.did, identityType: "did", ...period };
  return { ...claims, signature: await detachedJws(claims, key) };
}

async function inCatalogForm(manifest: JsonObject, key: SigningKey, period: Period): Promise<JsonObject> {
  const { additionalSignatures: _reserved, ...covered } = manifest;
  const signature = { signer: key.did, profile: CATALOG_PROFILE, ...period };
  const jws = await detachedJws({ ...covered, signature }, key, CATALOG_JWS_TYPE);
  return { ...manifest, signature: { ...signature, jws } };
}

async function detachedJws(claims: JsonObject, { kid, privateKey }: SigningKey, typ?: string): Promise<string> {
  const payload = canonicalBytes(claims);
  if (!payload) throw new Unsignable("its trust manifest holds a lone surrogate or a number out of range");
  const jws = await new FlattenedSign(payload).setProtectedHeader({ alg: "ES256", kid, typ }).sign(privateKey);
  return `${jws.protected}..${jws.signature}`;
}
