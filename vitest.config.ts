import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const root = fileURLToPath(new URL(".", import.meta.url));

export default defineConfig({
  resolve: {
    // package.json maps these to dist/. Tests that run in process read the source instead.
    alias: [
      { find: /^#(protocol|artifacts|net|client|cli)\//, replacement: `${root}packages/$1/src/` },
      { find: /^#(crawler|indexer|server|cluster)\//, replacement: `${root}$1/src/` },
      { find: /^#fixtures\//, replacement: `${root}fixtures/` },
    ],
  },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: { name: "main", include: ["test/**/*.test.ts"], exclude: ["test/{browser,cluster,install}/**"] },
      },
      { extends: true, test: { name: "browser", include: ["test/browser/**/*.test.ts"] } },
      { extends: true, test: { name: "cluster", include: ["test/cluster/**/*.test.ts"], fileParallelism: false } },
      { extends: true, test: { name: "install", include: ["test/install/**/*.test.ts"] } },
    ],
  },
});
