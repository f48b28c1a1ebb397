import { createServer } from "node:http";
import { expect, test, vi } from "vitest";
import { listen, openNetwork } from "./support.js";

test("of many hosts' connections, only the latest stay open", async () => {
  const { port, sockets } = await listen(createServer({ keepAliveTimeout: 60_000 }, (_, response) => response.end()));
  const { get } = await openNetwork({}, { connectTo: [`::127.0.0.1:${port}`] });
  const origins = Array.from({ length: 300 }, (_, index) => `http://h${index}.example`);
  for (const origin of origins) await get(origin, { access: { typedOrigins: [origin] } });
  // The first is closed for room, well before the last would be closed for idling.
  await vi.waitFor(() => expect(sockets[0]?.destroyed).toBe(true), { timeout: 20_000 });
  expect([sockets.length, sockets.at(-1)?.destroyed]).toEqual([300, false]);
});
