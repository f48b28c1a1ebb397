import type { Transform } from "node:stream";
import { constants, createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";

export const ACCEPTED_ENCODINGS = "gzip, deflate, br";

/** Undefined when the body is to be taken as it is: servers put all sorts of words in `Content-Encoding`. */
export function decoderFor(encoding: string | undefined, firstChunk: Buffer): Transform | undefined {
  const lenient = { finishFlush: constants.Z_SYNC_FLUSH };
  switch (encoding?.trim().toLowerCase()) {
    case "gzip":
    case "x-gzip":
      return createUnzip(lenient);
    case "deflate":
      // Some servers leave out the zlib wrapper, whose first byte names method 8.
      return (firstChunk.readUInt8() & 0x0f) === 8 ? createUnzip(lenient) : createInflateRaw(lenient);
    case "br":
      return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
    default:
      return undefined;
  }
}
