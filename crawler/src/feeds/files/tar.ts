import { posix } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { messageOf } from "#protocol/json";
import { unreadable } from "../errors.js";
import { type ArchiveBudget, type Files, mayBeDocument } from "./archive.js";

const REGULAR_FILES = ["File", "OldFile", "ContiguousFile"];

/** Reads a tar, gzipped or not, in memory. Links and paths that leave the archive are passed over. */
export async function filesOfTar(archive: Uint8Array, budget: ArchiveBudget): Promise<Files> {
  const tar = isGzip(archive) ? await inflate(archive, budget) : Buffer.from(archive);
  // The parser would inflate a second layer by itself, with no limit.
  if (isGzip(tar)) throw unreadable("The archive is compressed twice.");
  budget.spend({ bytes: tar.length });
  const files: Files = new Map();
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  await new Promise<void>((resolve, reject) => {
    parser.on("entry", (entry: ReadEntry) => {
      const path = posix.normalize(entry.path);
      const isWanted = REGULAR_FILES.includes(entry.type) && !/^(?:\/|\.\.\/)/.test(path) && mayBeDocument(path);
      try {
        if (entry.type !== "Directory") budget.spend({ files: 1 });
      } catch (error) {
        // Left unread, the entry stops the parser.
        return reject(error);
      }
      const chunks: Buffer[] = [];
      if (isWanted)
        entry.on("data", (chunk) => chunks.push(chunk)).on("end", () => files.set(path, Buffer.concat(chunks)));
      entry.resume();
    });
    parser.on("error", (error) => reject(unreadable(`The archive is not a whole tar file: ${messageOf(error)}.`)));
    parser.on("end", resolve);
    parser.end(tar);
  });
  return files;
}

async function inflate(archive: Uint8Array, budget: ArchiveBudget): Promise<Buffer> {
  try {
    return await promisify(gunzip)(archive, { maxOutputLength: budget.bytesLeft + 1 });
  } catch (error) {
    if (error instanceof RangeError) budget.spend({ bytes: Number.POSITIVE_INFINITY });
    throw unreadable(`The archive cannot be decompressed: ${messageOf(error)}.`);
  }
}

function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}
