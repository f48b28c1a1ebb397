/** The part of pino's logger that the other parts use. */
export interface Log {
  debug(facts: object, message: string): void;
  info(facts: object, message: string): void;
  warn(facts: object, message: string): void;
  error(facts: object, message: string): void;
}

const ignore = (): void => {};

export const SILENT_LOG: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
