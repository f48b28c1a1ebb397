// The floor for a crawl: the same requests, one TLS connection a host, and nothing read or stored.
// Usage: bare-client.js PATHS_BY_HOST.json PORT CONCURRENCY
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import PQueue from "p-queue";
import { Client } from "undici";

const [file = "", port, concurrency] = process.argv.slice(2);
const pathsByHost: Record<string, string[]> = JSON.parse(readFileSync(file, "utf8"));
const secureContext = createSecureContext();

async function visit(host: string, paths: string[]): Promise<void> {
  const client = new Client(`https://127.0.0.1:${port}`, { connect: { secureContext, servername: host } });
  for (const path of paths) {
    const { body } = await client.request({ method: "GET", path, headers: { host } });
    await body.dump();
  }
  await client.close();
}

const queue = new PQueue({ concurrency: Number(concurrency) });
await Promise.all(Object.entries(pathsByHost).map(([host, paths]) => queue.add(() => visit(host, paths))));
