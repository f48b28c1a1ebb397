import { Transform } from "node:stream";
import { createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";

export const ACCEPTED_ENCODINGS = "gzip, deflate, br";
const COMPRESSED = /\b(?:gzip|deflate|br|zstd|compress)\b/i;

/** For stacked or unknown compression, whose bytes would read as a page or a robots.txt that says nothing. */
function refusing(): Transform {
  return new Transform({ transform: (_chunk, _encoding, done) => done(new Error("it cannot be decoded")) });
}

/** Undefined when the body is to be taken as it is: servers put all sorts of words in `Content-Encoding`. */
export function decoderFor(encoding: string | undefined, firstChunk: Buffer): Transform | undefined {
  switch (encoding?.trim().toLowerCase()) {
    case "gzip":
    case "x-gzip":
      return createUnzip();
    case "deflate":
      // Some servers leave out the zlib wrapper, whose first byte names method 8.
      return (firstChunk.readUInt8() & 0x0f) === 8 ? createUnzip() : createInflateRaw();
    case "br":
      return createBrotliDecompress();
    default:
      return COMPRESSED.test(encoding ?? "") ? refusing() : undefined;
  }
}
