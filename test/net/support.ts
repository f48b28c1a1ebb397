import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";
import { onTestFinished } from "vitest";
import type { Pages } from "#fixtures/loopback/pages";
import { type LoopbackWeb, startLoopbackWeb } from "#fixtures/loopback/web";
import type { Zone } from "#fixtures/loopback/zone";
import { createNetwork } from "#net/network";
import type { HttpRequest, NetworkSettings } from "#net/types";

type Settings = Partial<NetworkSettings>;

/** A loopback web and a network that leads to it, both closed when the test ends. */
export async function openNetwork(
  pages: Pages = {},
  settings: Settings | ((site: LoopbackWeb) => Settings) = {},
  zone: Zone = {},
) {
  const site = await startLoopbackWeb(pages, zone);
  onTestFinished(() => site.close());
  const own = typeof settings === "function" ? settings(site) : settings;
  const network = createNetwork({ userAgent: "ardex/test", timeoutMs: 20_000, ...site.network, ...own });
  onTestFinished(() => network.close());
  const get = (url: string, rest: Partial<HttpRequest> = {}) =>
    network.request({ url, access: {}, maxBytes: 1 << 20, ...rest });
  const paths = () => site.requests.map(({ host, path }) => host + path);
  return { site, network, get, paths };
}

/** Starts the server on loopback until the test ends. `sockets` are all that it has accepted. */
export async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: (server.address() as AddressInfo).port, sockets };
}

export const textOf = ({ body }: { body: Uint8Array }) => Buffer.from(body).toString();
