import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startDemoPublishers } from "#fixtures/demo/publishers";
import { createWorld, eventually } from "../support/ardex.js";
import { launchChromium } from "./chromium.js";

vi.setConfig({ testTimeout: 180_000, hookTimeout: 180_000 });

const MARKUP = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>"'`;
const UNCRAWLED = ["wayfarer.example", "pixelmill.example"];

const markupEntry = {
  identifier: "urn:air:markup.example:zither",
  displayName: `Zither ${MARKUP}`,
  description: `Tunes zithers \u202e${MARKUP} ${"long".repeat(200)}`,
  type: "application/mcp-server-card+json",
  tags: [MARKUP],
  representativeQueries: [MARKUP],
  data: {
    serverInfo: { name: MARKUP },
    transport: { type: "streamable-http", endpoint: "https://markup.example/mcp?note=</pre>'" },
    tools: [
      {
        name: `zither ${MARKUP}`,
        description: MARKUP,
        inputSchema: { type: "object", properties: { [MARKUP]: { description: MARKUP } } },
      },
    ],
  },
};

let browser: Browser;
let world: ReturnType<typeof createWorld>;
let server: Awaited<ReturnType<typeof world.serve>>;

beforeAll(async () => {
  const demo = await startDemoPublishers();
  world = createWorld(demo);
  await world.crawl(...demo.sources.filter((source) => !UNCRAWLED.includes(source)));
  await world.import([markupEntry]);
  server = await world.serve();
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await world?.close();
});

/** A tab that fails its test on a script error, a policy violation or a request to another host. */
async function open(path, options = {}) {
  const context = await browser.newContext({ baseURL: server.url, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(path);
  return page;
}

const resultsOf = (page) => page.locator(".card h3").allInnerTexts();

async function follow(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
}

const press = (page, role, name) => follow(page, () => page.getByRole(role, { name }).first().click());

test.each([true, false])("search, filter and open an entry, with JavaScript: %s", async (javaScriptEnabled) => {
  const page = await open("/", { javaScriptEnabled });
  await page.getByRole("searchbox").fill("weather forecast");
  await press(page, "button", "Search");
  expect((await resultsOf(page))[0]).toBe("Skycast Weather");
  expect(await page.locator(".matches").first().innerText()).toContain("get_forecast");

  await press(page, "link", /^harbourlight\.example \d/);
  expect(await resultsOf(page)).toEqual(["Harbourlight Tides"]);

  await press(page, "link", "Harbourlight Tides");
  expect(await page.locator(".endpoints").innerText()).toContain("https://harbourlight.example/mcp");
  await page.getByText("Input schema").first().click();
  expect(JSON.parse(await page.locator(".schema pre").first().innerText()).required).toEqual(["harbour"]);
  expect(await page.getByRole("button", { name: "Copy" }).first().isVisible()).toBe(javaScriptEnabled);
});

test("the keyboard alone reaches a result", async () => {
  const page = await open("/");
  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").innerText()).toBe("Skip to content");
  await page.keyboard.press("/");
  await page.keyboard.type("refund a card payment");
  await follow(page, () => page.keyboard.press("Enter"));
  for (let presses = 0; presses < 80 && (await page.locator(".name:focus").count()) === 0; presses++)
    await page.keyboard.press("Tab");
  await follow(page, () => page.keyboard.press("Enter"));
  expect(await page.locator("h1").innerText()).toBe("Vaultpay Payments");
});

test("Copy puts a client configuration on the clipboard", async () => {
  const page = await open("/entry/urn:air:skycast.example:weather", {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.locator("figure", { hasText: "MCP client configuration" }).getByRole("button").click();
  await eventually(async () => {
    const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
    expect(copied).toEqual({ mcpServers: { "skycast-weather": { type: "http", url: "https://skycast.example/mcp" } } });
  });
});

test("an entry full of markup is shown as text, even with the policy off", async () => {
  const page = await open("/?q=zither", { bypassCSP: true });
  expect(await resultsOf(page)).toEqual([`Zither ${MARKUP}`]);
  expect(await page.locator("main :is(img, script)").count()).toBe(0);
  await press(page, "link", /^Zither/);
  expect(await page.locator("h1").innerText()).toBe(`Zither ${MARKUP}`);
  expect(await page.locator(".parameters td").allInnerTexts()).toEqual([expect.stringContaining("<img"), "", MARKUP]);
  expect(await page.locator("main :is(img, script)").count()).toBe(0);
  expect(await page.title()).toMatch(/^Zither <img/);
});

test("a check explains an untidy catalog, and indexes nothing", async () => {
  const page = await open("/");
  await press(page, "link", "Publishers");
  await page.getByRole("textbox", { name: "Domain" }).fill("Pixelmill.example");
  await press(page, "button", "Look up");
  expect(await page.locator(".notice").innerText()).toContain("Not listed");
  await press(page, "button", "Check now");
  expect(await page.locator(".notice").innerText()).toContain("The check found 2 entries");
  expect(await page.locator(".findings li", { hasText: "entry-dropped" }).innerText()).toMatch(/line \d+.*Fix/s);
  expect(await server.search("images", { publisher: "pixelmill.example" })).toEqual([]);
});

test("a submitted domain is crawled, and can then be found", async () => {
  const page = await open("/sites/wayfarer.example", { javaScriptEnabled: false });
  await press(page, "button", "Submit for crawling");
  await eventually(async () => {
    await page.goto("/sites/wayfarer.example");
    expect(await page.locator(".notice").innerText()).toContain("Listed, with 2 entries");
  });
  await page.goto("/?q=cheapest+flight");
  expect((await resultsOf(page))[0]).toBe("Wayfarer Flights");
});

test("the operator signs in with a token", async () => {
  const page = await open("/", { httpCredentials: { username: "", password: await world.token("admin") } });
  await press(page, "link", "Operator sign-in");
  expect(await page.getByRole("img", { name: /^Crawls over 30 days/ }).isVisible()).toBe(true);
  expect(await page.locator("footer").innerText()).toContain("Signed in as the operator");
});

test("on a phone no page scrolls sideways, and the filters fold away", async () => {
  const page = await open("/", { viewport: { width: 340, height: 700 }, colorScheme: "dark" });
  const entries = ["markup.example:zither", "clausewise.example:contract-review"].map(
    (name) => `/entry/urn:air:${name}`,
  );
  for (const path of [
    "/",
    "/sites",
    "/sites/orbitdesk.example",
    "/overview",
    "/nowhere",
    ...entries,
    "/?q=zither+weather",
  ]) {
    await page.goto(path);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(340);
  }
  const filter = page.getByRole("link", { name: /^MCP servers/ });
  expect(await filter.isVisible()).toBe(false);
  await page.getByText("Filters", { exact: true }).click();
  expect(await filter.isVisible()).toBe(true);
});
