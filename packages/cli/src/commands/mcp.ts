import type { Command } from "commander";
import type { SearchIndex } from "#indexer/search/types";
import { DEFAULT_API_LIMITS } from "#protocol/limits";
import { localDirectory } from "#server/directory";
import { serveMcpOverStdio } from "#server/mcp/stdio";
import { addEmbeddingFlags, type EmbeddingOptions } from "../options/embeddings.js";
import { addExamples } from "../options/flag.js";
import { addLogFlags, type LogOptions } from "../options/log.js";
import { addNetworkFlags, type NetworkOptions } from "../options/network.js";
import { addRegistryFlags, type RegistryOptions } from "../options/registry.js";
import { createLog } from "../output/log.js";
import { openEmbedder } from "../wiring/embeddings.js";
import { LOCAL_REGISTRY, withIndex } from "../wiring/local-index.js";
import { withRegistry } from "../wiring/registry.js";

type McpOptions = RegistryOptions & NetworkOptions & EmbeddingOptions & LogOptions;

export function define(program: Command): void {
  const command = program
    .command("mcp")
    .description("offer search, look-up and explore as MCP tools over stdio")
    .action(serveTools);
  addRegistryFlags(command);
  addEmbeddingFlags(command);
  addNetworkFlags(command);
  addLogFlags(command);
  addExamples(command, ["ardex mcp --db ardex.db", "ardex mcp --registry https://find.example"]);
}

async function serveTools(options: McpOptions): Promise<void> {
  if (options.registry) return withRegistry(options.registry, options, serveMcpOverStdio);
  const log = createLog(options);
  const embedder = openEmbedder(options, log);
  const serve = (index: SearchIndex): Promise<void> => {
    const services = { index, log, embedQuery: embedder?.embedQuery };
    return serveMcpOverStdio(localDirectory(services, DEFAULT_API_LIMITS, LOCAL_REGISTRY));
  };
  await withIndex(options.db, serve, embedder?.model).finally(() => embedder?.close());
}
