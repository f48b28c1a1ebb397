import type { Limits } from "#protocol/limits";
import { overLimit } from "../errors.js";

/** Contents by path, with forward slashes. Files are only ever held in memory. */
export type Files = Map<string, Uint8Array>;

export interface Archive {
  files: Files;
  /** The files that are read for their own sake. The others are read only when a catalog lists them. */
  roots: string[];
}

const CATALOG = /(?:^|\/)(?:ard|ai-catalog)\.json$/i;
const ARTIFACT =
  /(?:^|\/)(?:server\.json|agent\.json|skill\.md|\.well-known\/mcp\.json)$|(?:agent|server)[-_]?card\.json$/i;

export function isCatalogName(path: string): boolean {
  return CATALOG.test(path);
}

export function isRootName(path: string): boolean {
  return CATALOG.test(path) || ARTIFACT.test(path);
}

/** Whether a file could be a catalog, or something that a catalog lists and Ardex reads. */
export function mayBeDocument(path: string): boolean {
  return /\.(?:json|ya?ml|md)$|(?:^|\/)\.well-known\//i.test(path) && !/(?:^|\/)node_modules\//.test(path);
}

export function archiveOf(files: Files): Archive {
  return { files, roots: [...files.keys()].filter(isRootName) };
}

/** What one repository, package or image may unpack to, all its layers together. */
export class ArchiveBudget {
  readonly #limits: Limits;
  #bytes = 0;
  #files = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get bytesLeft(): number {
    return this.#limits.archiveBytes - this.#bytes;
  }

  spend({ bytes = 0, files = 0 }: { bytes?: number; files?: number }): void {
    const { archiveBytes, archiveFiles } = this.#limits;
    this.#bytes += bytes;
    this.#files += files;
    if (this.#bytes > archiveBytes) throw overLimit(`It unpacks to more than ${archiveBytes} bytes.`, "--max-archive");
    if (this.#files > archiveFiles) throw overLimit(`It holds more than ${archiveFiles} files.`, "--max-archive-files");
  }
}
