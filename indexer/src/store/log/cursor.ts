import { InputError } from "#protocol/errors";
import { shortHash } from "#protocol/identifier";

export interface Cursor {
  /** Names the log, so that a cursor from another index is not mistaken for a place in this one. */
  log: string;
  /** The last change read. */
  position: number;
  /** The log's head when the replay began. Deletions up to it are of identifiers that the reader never held. */
  start: number;
}

export function encodeCursor({ log, position, start }: Cursor): string {
  const text = `${log}.${position.toString(36)}.${Math.max(0, start - position).toString(36)}`;
  return Buffer.from(`${shortHash(text)}.${text}`).toString("base64url");
}

export function decodeCursor(text: string): Cursor {
  const [, log = "", ...numbers] = Buffer.from(text, "base64url").toString().split(".");
  const [position = 0, ahead = 0] = numbers.map((digits) => Number.parseInt(digits, 36));
  const cursor = { log, position, start: position + ahead };
  if (Number.isSafeInteger(cursor.start) && encodeCursor(cursor) === text) return cursor;
  throw new InputError("The cursor is not one that /changes gave out. Send it exactly as it came, or leave it out");
}
