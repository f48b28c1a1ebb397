import { createServer, type IncomingMessage } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { expect, test } from "vitest";
import { listen, openNetwork, textOf } from "./support.js";

/** A proxy that tunnels only to the test's own loopback web. */
async function openProxied({ login = "", except = "", answer = "200 OK" } = {}) {
  const tunnels: IncomingMessage[] = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(request);
    if (!answer) return;
    socket.write(`HTTP/1.1 ${answer}\r\n\r\n`);
    pipeline(socket, connect(site.port, "127.0.0.1"), socket, () => {});
  });
  const url = `http://${login}127.0.0.1:${(await listen(proxy)).port}`;
  const { site, get } = await openNetwork({ "wiki.a.example/": "text" }, { connectTo: [], proxy: { url, except } });
  const origin = `https://wiki.a.example:${site.port}`;
  const getTyped = (timeoutMs = 20_000) => get(origin, { access: { typedOrigins: [origin] }, timeoutMs });
  return { site, tunnels, getTyped, getPublic: () => get(origin) };
}

test("the proxy gets the checked address and its own login, and the site gets neither", async () => {
  const { site, tunnels, getTyped } = await openProxied({ login: "me:p%40ss@" });
  expect([textOf(await getTyped()), textOf(await getTyped())]).toEqual(["text", "text"]);
  expect(tunnels.map(({ url, headers }) => [url, headers["proxy-authorization"]])).toEqual([
    [`127.0.0.1:${site.port}`, `Basic ${btoa("me:p@ss")}`],
  ]);
  expect(site.requests[0]?.headers).not.toHaveProperty("proxy-authorization");
});

test("the guard refuses before the proxy is asked", async () => {
  const { tunnels, getPublic } = await openProxied();
  await expect(getPublic()).rejects.toMatchObject({ failure: "private-address" });
  expect(tunnels).toEqual([]);
});

test.each([
  ["*", 0],
  ["<local>, .A.example", 0],
  ["127.0.0.0/8", 0],
  ["iki.a.example,a.example:1", 1],
])("NO_PROXY=%s makes %i tunnels", async (except, count) => {
  const { tunnels, getTyped } = await openProxied({ except });
  expect([(await getTyped()).status, tunnels.length]).toEqual([200, count]);
});

test("a proxy that refuses is named, and one that stalls is timed out", async () => {
  await expect((await openProxied({ answer: "407 Login" })).getTyped()).rejects.toThrow(/proxy.*407/);
  await expect((await openProxied({ answer: "" })).getTyped(300)).rejects.toMatchObject({ failure: "timeout" });
});
