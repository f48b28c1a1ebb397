import { operationsOfTools } from "#artifacts/mcp-tools";
import type { Endpoint, Health, Operation } from "#protocol/entry";
import type { Finding } from "#protocol/finding";
import type { Limits } from "#protocol/limits";
import type { Visit } from "../web/types.js";
import { isHttpEndpoint } from "./endpoint.js";
import { liveFinding } from "./findings.js";
import { authAskedBy } from "./mcp/auth.js";
import { readToolPages } from "./mcp/tool-pages.js";
import { healthOf } from "./verdict.js";

const MOST_PAGES = 50;

export interface LiveTools {
  /** Absent when the list could not be read, and empty when the server has no tools. */
  operations?: Operation[];
  auth?: string[];
  /** Absent when the server could not be asked. */
  health?: Health;
  finding?: Finding;
}

/** Asks an MCP server for its tools. It never calls one. */
export async function listMcpTools(visit: Visit, endpoint: Endpoint, limits: Limits): Promise<LiveTools> {
  if (!isHttpEndpoint(endpoint)) return {};
  const { url } = endpoint;
  const pages = await readToolPages(visit, endpoint, limits, MOST_PAGES);
  if ("tools" in pages) {
    const operations = operationsOfTools(pages.tools);
    if (!pages.isCut) return { operations, health: "up" };
    const message = `The tool list had not ended after ${pages.tools.length} tools.`;
    return { operations, health: "up", finding: liveFinding("tools-cut-short", message, { url }) };
  }
  const { answer } = pages.failure.exchanged;
  const health = healthOf(pages.verdict);
  if (health === "auth-required" && answer.answered) {
    const message = `The MCP server answered ${answer.response.status}, so its tools are not indexed.`;
    const finding = liveFinding("tools-need-login", message, { url });
    return { health, auth: await authAskedBy(visit, answer.response), finding };
  }
  // The guard and robots.txt keep their own codes, which publishers' checks look for.
  if (!answer.answered && answer.cause !== "failed") return { finding: { ...answer.finding, severity: "warning" } };
  const message = `The MCP server's tools could not be listed. ${pages.failure.message}`;
  return { health, finding: liveFinding("tools-unread", message, { url }) };
}
