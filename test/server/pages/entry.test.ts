import { expect, test } from "vitest";
import { entry } from "../../support/services.js";
import { openPages } from "./support.js";

test("an entry's page has its endpoints, parameters, schemas, terms and origin", async () => {
  const inputSchema = {
    type: "object",
    required: ["port"],
    properties: { port: { type: "string", description: "A harbour" } },
  };
  const ardex = {
    endpoints: [{ protocol: "mcp", url: "https://a.example/mcp", transport: "streamable-http" }],
    operations: [{ name: "get_tide", inputSchema, parameters: ["port"] }],
    pricing: { scheme: "hourly", amount: 0.25, currency: "EUR" },
    sla: { responseSeconds: 5400, availability: 99.95 },
    signature: "invalid",
  };
  const { get } = await openPages({ entries: [entry("a.example", "tides", { ardex })] });
  const page = await get("/entry/urn:air:a.example:tides");
  expect(page.texts(".endpoints code")).toEqual(["https://a.example/mcp"]);
  expect(page.texts(".parameters td")).toEqual(["port", "string required", "A harbour"]);
  expect(JSON.parse(page.$(".schema pre").text())).toEqual(inputSchema);
  expect(page.texts(".sidebar dd")).toEqual(
    expect.arrayContaining(["0.25 EUR an hour", "1.5 hours", "99.95%", "https://a.example/.well-known/ard.json"]),
  );
  expect(page.texts(".verdict .badge")).toEqual(["Own domain", "Bad signature"]);
  expect((await get(page.hrefOf("JSON"))).body.identifier).toBe("urn:air:a.example:tides");
});

test("the latest version shows first, and links to the others", async () => {
  const versions = ["1.0.0", "2.0.0"].map((version) =>
    entry("a.example", "tides", { version, description: `Release ${version}` }),
  );
  const { get } = await openPages({ entries: versions });
  const latest = await get("/entry/urn:air:a.example:tides");
  expect(latest.texts(".description")).toEqual(["Release 2.0.0"]);
  const older = await get(latest.hrefOf("1.0.0"));
  expect(older.texts(".description")).toEqual(["Release 1.0.0"]);
  expect([latest, older].map(({ $ }) => $("pre").text().includes("{ version:"))).toEqual([false, true]);
  expect((await get("/entry/urn:air:a.example:tides?version=3")).status).toBe(404);
});

test("an identifier with a slash and an escape in it has a page", async () => {
  const { get } = await openPages({ entries: [entry("a.example", "sea/tide%20s", { displayName: "Tides" })] });
  expect((await get((await get("/?q=tides")).hrefOf("Tides"))).texts("h1")).toEqual(["Tides"]);
});

test("a claimed entry says whose name it took", async () => {
  const ardex = { authority: "claimed", claimedIdentifier: "urn:air:a.example:pay" };
  const { get } = await openPages({ entries: [entry("b.example", "pay", { ardex })] });
  expect((await get("/entry/urn:air:b.example:pay")).texts(".notice strong")).toEqual([
    "Nothing shows that this comes from a.example",
  ]);
});

test("an imported file's path is not shown", async () => {
  const origin = { source: "file:/srv/private/list.json", url: "file:///srv/private/list.json" };
  const { get } = await openPages({ entries: [entry("a.example", "tides", { ardex: { origin } })] });
  const page = await get("/entry/urn:air:a.example:tides");
  expect([page.status, page.text.includes("/srv/private")]).toEqual([200, false]);
});
