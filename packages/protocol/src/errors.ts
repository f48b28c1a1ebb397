/** What a caller gave cannot be used. The message names the cause: the API answers 400, the command line exits 2. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

/** The database cannot be used now (locked, full, unreachable). The API answers 503, the command line exits 1. */
export class UnavailableError extends Error {
  override readonly name: string = "UnavailableError";
}

/** A change cursor points before the oldest change kept. The API answers 410. */
export class CursorExpiredError extends Error {
  override readonly name: string = "CursorExpiredError";
}
