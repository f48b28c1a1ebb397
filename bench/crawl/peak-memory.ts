// Preloaded into a measured process, to print its peak resident memory in kilobytes as it ends.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) process.on("exit", () => writeSync(2, `\npeak-memory ${process.resourceUsage().maxRSS}\n`));
