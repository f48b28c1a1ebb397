import type { Finding } from "#protocol/finding";

interface Details {
  status?: number;
  retryAfterSeconds?: number;
  findings?: Finding[];
  cause?: unknown;
}

/** A registry refused a request, answered with something that is not ARD, or could not be reached. */
export class RegistryError extends Error {
  override readonly name: string = "RegistryError";
  /** The registry's own code, such as `INVALID_ARGUMENT`; else `UNREACHABLE`, `BAD_RESPONSE` or `HTTP_ERROR`. */
  readonly errorCode: string;
  /** Absent when there was no answer. */
  readonly status?: number;
  readonly retryAfterSeconds?: number;
  /** Why a registration was refused. */
  readonly findings?: Finding[];

  constructor(errorCode: string, message: string, { status, retryAfterSeconds, findings, cause }: Details = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.errorCode = errorCode;
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
    this.findings = findings;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof RegistryError && error.status !== undefined && statuses.includes(error.status);
}
