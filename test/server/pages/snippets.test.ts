import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { snippetsFor } from "#server/pages/snippets";

const REGISTRY = "https://find.example/";

function snippet(title, ardex, rest = {}) {
  const entry = {
    identifier: "urn:air:www.a.example:tides",
    displayName: "Tides",
    type: "application/json",
    ardex,
    ...rest,
  };
  return snippetsFor(entry, REGISTRY).find((one) => one.title === title)?.text;
}

const server = (ardex) => {
  const text = snippet("MCP client configuration", { kind: "mcp", ...ardex });
  return text && JSON.parse(text).mcpServers["a-tides"];
};

/** The arguments that a real shell would give to curl. */
const wordsOf = (command) =>
  execFileSync("sh", ["-c", `curl() { printf '%s\\0' "$@"; }; ${command}`], { encoding: "utf8" })
    .split("\0")
    .slice(0, -1);

test("an MCP configuration names the first endpoint that is not down", () => {
  const endpoints = [
    { protocol: "mcp", url: "javascript:alert(1)" },
    { protocol: "mcp", url: "https://a.example/old", health: "down" },
    { protocol: "mcp", url: "https://a.example/sse", transport: "sse" },
  ];
  expect(server({ endpoints })).toEqual({ type: "sse", url: "https://a.example/sse" });
});

test("any URL comes back from the JSON unchanged, with nothing in it that cannot be seen", () => {
  const awkward = fc.string({
    unit: fc.oneof(
      fc.constantFrom('"', "\\", "\n", "\u202e", "\u0085", "\ud800"),
      fc.string({ unit: "binary", maxLength: 1 }),
    ),
  });
  fc.assert(
    fc.property(awkward, (path) => {
      const url = `https://a.example/${path}`;
      const text = snippet("MCP client configuration", { kind: "mcp", endpoints: [{ protocol: "mcp", url }] });
      expect(JSON.parse(text).mcpServers["a-tides"].url).toBe(url);
      expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]/u);
    }),
    { seed: 7 },
  );
});

test.each([
  [{ registry: "npm", name: "@a/tides", version: "1.2.0" }, "npx -y @a/tides@1.2.0"],
  [{ registry: "npm", name: "tides", version: "npm:other" }, "npx -y tides"],
  [{ registry: "pypi", name: "tides", version: "2.0" }, "uvx tides@2.0"],
  [{ registry: "oci", name: "r.example:5000/tides", version: "3" }, "docker run -i --rm r.example:5000/tides:3"],
  [{ registry: "oci", name: "r.example/tides:4", version: "3" }, "docker run -i --rm r.example/tides:4"],
  [{ registry: "npm", name: "--call=echo" }, undefined],
  [{ registry: "npm", name: "https://b.example/x.tgz" }, undefined],
  [{ registry: "oci", name: "--privileged" }, undefined],
  [{ registry: "constructor", name: "tides" }, undefined],
])("the package %j runs as %s", (one, expected) => {
  const launch = server({ packages: [one] });
  expect(launch && [launch.command, ...launch.args].join(" ")).toBe(expected);
});

test.each(["it's", "'; echo extra; '", "$(echo extra)`echo extra`", "a\nb c", "?q=\\'[1-9]!"])(
  "%j stays one shell word",
  (path) => {
    const url = `https://a.example/${path}`;
    const command = snippet("Fetch the agent card", { kind: "agent", format: "a2a-card" }, { url });
    expect(wordsOf(command)).toEqual(["-g", new URL(url).href]);
  },
);

test("an example request only reads, and marks what to fill in", () => {
  const operations = [
    { name: "erase", method: "DELETE", path: "/all" },
    { name: "rates", method: "GET", path: "/rates/{day}", inputSchema: { required: ["day", "base", "x&y='"] } },
  ];
  const command = snippet("Example request", {
    kind: "api",
    operations,
    endpoints: [{ protocol: "rest", url: "https://a.example/v1/" }],
  });
  expect(wordsOf(command)).toEqual(["-g", "https://a.example/v1/rates/{day}?base={base}"]);
});

test("a URL that is not http(s) gives no command", () => {
  expect(snippet("Download the skill", { kind: "skill" }, { url: "file:///notes.md" })).toBeUndefined();
});
