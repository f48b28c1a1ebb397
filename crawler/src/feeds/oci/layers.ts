import { posix } from "node:path";
import { asObject, asObjects, firstText, type JsonObject } from "#protocol/json";
import { kindOfType } from "#protocol/media-types";
import { isRootName } from "../files/archive.js";

/** The OCI packagings of skills, servers and agents have vendor types that ARD does not list. */
const VENDOR_TYPE = /^application\/vnd\.(?:[\w-]+\.)*(?:agent-?skills?|mcp|modelcontextprotocol|a2a)\b/i;

interface Layer {
  descriptor: JsonObject;
  name: string;
  isTar: boolean;
}

/** The layers of a manifest that may hold a catalog or an artifact. A container image has none. */
export function layersToRead(manifest: JsonObject): Layer[] {
  const config = asObject(manifest.config);
  const isKnownArtifact = [manifest.artifactType, config.mediaType].some(isKnownType);
  const layers = asObjects(manifest.layers).flatMap((descriptor) => {
    const layer = layerOf(descriptor);
    const isWanted = isKnownArtifact || isKnownType(descriptor.mediaType) || isRootName(layer.name);
    return isWanted && !/\+(?:zip|zstd)$|\.empty\./.test(firstText(descriptor.mediaType) ?? "") ? [layer] : [];
  });
  return layers.length === 0 && isKnownType(config.mediaType) ? [layerOf(config)] : layers;
}

/** An index says which of its manifests are images for a platform, so those need not be asked for. */
export function mayHoldArtifact({ platform, artifactType }: JsonObject): boolean {
  return platform === undefined || isKnownType(artifactType);
}

function layerOf(descriptor: JsonObject): Layer {
  const title = firstText(asObject(descriptor.annotations)["org.opencontainers.image.title"]);
  const name = posix.normalize(`/${title ?? "layer"}`).slice(1);
  const type = firstText(descriptor.mediaType) ?? "";
  // ORAS gives a plain file the type of a tar layer, unless it is told another.
  const isTar =
    /[.+/-](?:tar\b|gzip$)/.test(type) && (/gzip$/.test(type) || !title || /\.tar$|\.t(?:ar\.)?gz$/i.test(name));
  return { descriptor, name, isTar };
}

function isKnownType(type: unknown): boolean {
  return typeof type === "string" && type.length <= 255 && (kindOfType(type) !== "other" || VENDOR_TYPE.test(type));
}
