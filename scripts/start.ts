// `npm start`: the demo, or plain `ardex serve` once the arguments name sources or an index.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createProgram } from "#cli/program";
import { startDemoPublishers } from "#fixtures/demo/publishers";

const ARDEX = fileURLToPath(import.meta.resolve("#cli/main"));
const REAL_INDEX_FLAG = /^(?:--(?:seeds|db|cluster|help)(?:=|$)|-h$)/;

async function ardex(args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(process.execPath, [ARDEX, ...args], { env, stdio: "inherit" });
  // Ctrl-C reaches the child by itself, and a second signal would cut its clean shutdown short.
  process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

async function namesRealSources(args: string[]): Promise<boolean> {
  if (args.some((arg) => REAL_INDEX_FLAG.test(arg))) return true;
  try {
    return (await createProgram("serve")).commands.some((serve) => serve.parseOptions(args).operands.length > 0);
  } catch {
    // Commander has said what is wrong.
    process.exit(2);
  }
}

async function runDemo(args: string[]): Promise<number> {
  const publishers = await startDemoPublishers();
  const folder = mkdtempSync(join(tmpdir(), "ardex-demo-"));
  // The user's own settings must not lead the demo to a real index, or off this machine.
  const inherited = Object.entries(process.env).filter(([name]) => !/^ARDEX_(?!PORT$|HOST$)|_proxy$/i.test(name));
  const env = { ...Object.fromEntries(inherited), NODE_EXTRA_CA_CERTS: publishers.caFile };
  const flags = ["--db", join(folder, "demo.db"), "--delay", "0", ...publishers.flags];
  try {
    console.log(
      "Crawling the demo publishers on loopback, into a temporary index. For real ones: npm start -- example.com\n",
    );
    const code = await ardex(["crawl", ...publishers.sources, ...flags], env);
    console.log();
    return code === 0 ? await ardex(["serve", ...flags, ...args], env) : code;
  } finally {
    await publishers.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

const args = process.argv.slice(2);
process.exitCode = (await namesRealSources(args)) ? await ardex(["serve", ...args], process.env) : await runDemo(args);
