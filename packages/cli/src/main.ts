#!/usr/bin/env node
import { CommanderError } from "commander";
import { InputError } from "#protocol/errors";
import { messageOf } from "#protocol/json";
import { complain } from "./output/terminal.js";
import { createProgram } from "./program.js";

const JOB_FAILED = 1;
const WRONG_CALL = 2;

// `ardex export | head` closes the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") complain(`cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : JOB_FAILED);
});

try {
  const args = process.argv.slice(2);
  await (await createProgram(args[0])).parseAsync(args, { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_CALL;
  } else {
    complain(messageOf(error));
    if (process.env.ARDEX_DEBUG) console.error(error);
    process.exitCode = error instanceof InputError ? WRONG_CALL : JOB_FAILED;
  }
}
