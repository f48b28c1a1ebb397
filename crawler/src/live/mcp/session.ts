import { asObject, firstText, type JsonObject } from "#protocol/json";
import type { Limits } from "#protocol/limits";
import { quote } from "#protocol/text";
import { findingForStatus } from "../../web/findings.js";
import type { Visit } from "../../web/types.js";
import type { Exchanged, RpcRequest } from "../json-rpc.js";

export const CLIENT_INFO = { name: "ardex", version: "1" };

export interface McpServer {
  visit: Visit;
  url: string;
  limits: Limits;
}

/** Sends `tools/list`, the only request that Ardex has for a server. */
export type AskForTools = (params: { cursor?: string }) => Promise<Exchanged>;

/** Opens a session in one generation of MCP, lets `use` work in it, and closes it. Throws McpFailure. */
export type Generation = <Result>(server: McpServer, use: (ask: AskForTools) => Promise<Result>) => Promise<Result>;

export class McpFailure extends Error {
  override readonly name: string = "McpFailure";
  readonly exchanged: Exchanged;

  constructor(exchanged: Exchanged) {
    super(reasonOf(exchanged));
    this.exchanged = exchanged;
  }
}

export function resultOf(exchanged: Exchanged): JsonObject {
  if (!exchanged.reply?.result) throw new McpFailure(exchanged);
  return asObject(exchanged.reply.result);
}

export function errorOf({ reply }: Exchanged): JsonObject {
  return asObject(reply?.error);
}

function reasonOf(exchanged: Exchanged): string {
  const { answer, reply } = exchanged;
  if (!answer.answered) return answer.finding.message;
  if (reply?.error)
    return `The server answered with the error ${quote(firstText(errorOf(exchanged).message) ?? reply.error)}.`;
  return answer.response.status < 300 ? "The answer is not MCP." : findingForStatus(answer.response).message;
}

export function isVersion(value: unknown): value is string {
  return typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value);
}

export function initializeRequest(protocolVersion: string): RpcRequest {
  return { id: 1, method: "initialize", params: { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO } };
}
