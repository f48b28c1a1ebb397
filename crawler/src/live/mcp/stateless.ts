import { asObject, asTexts } from "#protocol/json";
import { type Exchanged, postRpc } from "../json-rpc.js";
import { type AskForTools, CLIENT_INFO, errorOf, isVersion, type McpServer } from "./session.js";

const FIRST_STATELESS_VERSION = "2026-07-28";
const UNSUPPORTED_VERSION = -32022;

/** MCP from 2026-07-28: no handshake, and each request says who asks. */
export function stateless<Result>(
  { visit, url, limits }: McpServer,
  use: (ask: AskForTools) => Promise<Result>,
): Promise<Result> {
  let version = FIRST_STATELESS_VERSION;
  let id = 0;
  const send: AskForTools = (params) => {
    const method = "tools/list";
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": {},
      "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
    };
    const headers = { "mcp-protocol-version": version, "mcp-method": method };
    return postRpc(visit, { url, headers }, { id: ++id, method, params: { ...params, _meta } }, limits);
  };
  return use(async (params) => {
    const exchanged = await send(params);
    const offered = laterVersionIn(exchanged);
    if (!offered || offered === version) return exchanged;
    version = offered;
    return send(params);
  });
}

function laterVersionIn(exchanged: Exchanged): string | undefined {
  const { code, data } = errorOf(exchanged);
  const supported = code === UNSUPPORTED_VERSION ? asTexts(asObject(data).supported) : [];
  return supported.filter((version) => isVersion(version) && version > FIRST_STATELESS_VERSION).sort()[0];
}
