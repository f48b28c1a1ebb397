import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";

it("loads neither pg nor pg-boss until a cluster is opened", async () => {
  const program = `
    import { createRequire } from "node:module";
    import { openCluster } from "#cluster/cluster";
    import { createProgram } from "#cli/program";
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => /node_modules.pg/.test(path));
    await createProgram();
    console.log(loaded());
    await openCluster("postgres://127.0.0.1/never-connected");
    console.log(loaded());`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  expect(stdout).toBe("false\ntrue\n");
});
