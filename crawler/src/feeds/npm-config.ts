import { exec } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { MINUTE } from "#protocol/time";
import { badFeed } from "./errors.js";

let known: Promise<string> | undefined;

/** The registry that this user's npm installs from, so that a mirror or a company's own is used without a flag. */
export function registryOfNpm(): Promise<string> {
  // From the home folder, since the working one may hold a stranger's .npmrc.
  known ??= promisify(exec)("npm config get registry --no-update-notifier", {
    cwd: existsSync(homedir()) ? homedir() : "/",
    timeout: MINUTE,
  }).then(
    ({ stdout }) => stdout.trim(),
    () => {
      known = undefined;
      throw badFeed("npm could not be asked which registry to use.", "Install npm, or give --npm-registry URL.");
    },
  );
  return known;
}
