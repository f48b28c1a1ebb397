// Installs what is missing and builds. It runs before TypeScript is there, so it is JavaScript with JSDoc types.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** @type {(path: string) => { version?: string, packages?: Record<string, { version?: string }>, dependencies?: object, devDependencies?: object }} */
const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

/** @type {() => boolean} */
const isInstalled = () => {
  const { dependencies, devDependencies } = readJson("package.json");
  const { packages: locked = {} } = readJson("package-lock.json");
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const { version } = readJson(`node_modules/${name}/package.json`);
    return version !== undefined && version === locked[`node_modules/${name}`]?.version;
  });
};

/** @type {(command: string) => void} */
const run = (command) => {
  // All output goes to standard error, because `npm pack` prints its result on standard output.
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
};

const isPreparing = process.env.npm_lifecycle_event === "prepare";
if (isPreparing) {
  // A global install from git prepares the clone without its dev dependencies.
  if (!existsSync("node_modules/typescript")) run("npm ci --global=false --ignore-scripts --include=dev --prefix .");
  rmSync("dist", { recursive: true, force: true });
} else if (!isInstalled()) {
  console.error("Installing dependencies. Where SQLite has to be compiled, this takes a minute or two.");
  run("npm ci --include=dev --no-audit --no-fund");
}
run("node node_modules/typescript/bin/tsc");
