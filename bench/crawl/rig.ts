import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import type { LoopbackWeb } from "#fixtures/loopback/web";
import { SECOND } from "#protocol/time";

export const CONCURRENCY = 64;
export const ARDEX = "../../packages/cli/src/main.js";

export interface Ended {
  stdout: string;
  seconds: number;
  megabytes: number;
}

export const domains = (count: number): string[] => Array.from({ length: count }, (_, number) => `p${number}.example`);

/** Runs measured processes against the loopback publishers, with a scratch folder. */
export class Rig {
  readonly web: LoopbackWeb;
  readonly folder = mkdtempSync(join(tmpdir(), "ardex-bench-"));
  readonly crawlFlags: string[];

  constructor(web: LoopbackWeb) {
    this.web = web;
    this.crawlFlags = [...web.flags, "--delay", "0", "--concurrency", String(CONCURRENCY)];
  }

  file(name: string, content: string): string {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /** `script` is relative to this file. */
  start(script: string, args: string[]): ChildProcessWithoutNullStreams {
    const preload = new URL("./peak-memory.js", import.meta.url).href;
    const path = fileURLToPath(new URL(script, import.meta.url));
    const env = { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: this.web.caFile };
    return spawn(process.execPath, ["--import", preload, path, ...args], { env, cwd: this.folder });
  }

  /** Ends the process's input once `meanwhile` is done, and waits for it. */
  async run(script: string, args: string[], meanwhile?: () => Promise<unknown>): Promise<Ended> {
    const started = performance.now();
    const child = this.start(script, args);
    const input = Promise.resolve(meanwhile?.()).finally(() => child.stdin.destroy());
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
      input,
    ]);
    if (code !== 0) throw new Error(`${script} exited ${code}: ${stderr.slice(-1000)}`);
    const megabytes = Number(/peak-memory (\d+)/.exec(stderr)?.[1]) / 1024;
    return { stdout, seconds: (performance.now() - started) / SECOND, megabytes };
  }

  async close(): Promise<void> {
    await this.web.close();
    rmSync(this.folder, { recursive: true });
  }
}
