import { postRpc } from "../json-rpc.js";
import { type AskForTools, initializeRequest, isVersion, type McpServer, resultOf } from "./session.js";

const VERSION = "2025-11-25";

/** MCP of 2025: `initialize` opens a session, which is deleted afterwards. */
export async function streamable<Result>(
  { visit, url, limits }: McpServer,
  use: (ask: AskForTools) => Promise<Result>,
): Promise<Result> {
  const opened = await postRpc(visit, { url }, initializeRequest(VERSION), limits);
  const { protocolVersion } = resultOf(opened);
  const response = opened.answer.answered ? opened.answer.response : undefined;
  const session = response?.headers["mcp-session-id"];
  const headers = {
    "mcp-protocol-version": isVersion(protocolVersion) ? protocolVersion : VERSION,
    ...(session && { "mcp-session-id": session }),
  };
  // The session belongs to wherever the redirects ended.
  const to = { url: response?.url ?? url, headers };
  let id = 1;
  try {
    await postRpc(visit, to, { method: "notifications/initialized" }, limits);
    return await use((params) => postRpc(visit, to, { id: ++id, method: "tools/list", params }, limits));
  } finally {
    // A redirect must not aim a DELETE at some other resource.
    if (session) await visit.fetch({ ...to, method: "DELETE", followRedirects: false, maxBytes: 4096, truncate: true });
  }
}
