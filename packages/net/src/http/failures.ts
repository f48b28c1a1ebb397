import { NetError } from "../types.js";

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "refused the connection",
  ECONNRESET: "reset the connection",
  EPIPE: "reset the connection",
  UND_ERR_SOCKET: "closed the connection before its answer was whole",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "closed the connection before its answer was whole",
  UND_ERR_HEADERS_OVERFLOW: "sent too many headers",
  EHOSTUNREACH: "cannot be reached from this network",
  ENETUNREACH: "cannot be reached from this network",
  ETIMEDOUT: "did not accept the connection",
};

export function asNetError(cause: unknown, { host }: URL): NetError {
  if (cause instanceof NetError) return cause;
  const { code = "", message, reason } = cause as NodeJS.ErrnoException & { reason?: string };
  if (/^ERR_SSL|^EPROTO$/.test(code)) {
    return new NetError("certificate", `the TLS handshake with ${host} failed: ${reason ?? code}`, { cause });
  }
  const known = CAUSES[code];
  return new NetError("unreachable", known ? `${host} ${known}` : `the request to ${host} failed: ${message}`, {
    cause,
  });
}

export function isHangUp(error: unknown): boolean {
  return ["UND_ERR_SOCKET", "ECONNRESET", "EPIPE"].includes((error as NodeJS.ErrnoException).code ?? "");
}
