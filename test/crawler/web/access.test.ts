import { expect, test } from "vitest";
import type { AddedBy } from "#protocol/source";
import { openWeb, outcomeOf } from "./support.js";

const REFUSED = "guarded private-address";

// No request is diverted here, and every name resolves to the test's own loopback web.
test.each<[string, AddedBy, string, number | string]>([
  ["https://inner.example:PORT/doc", "typed", "inner.example", 200],
  ["https://inner.example:PORT/doc", "typed", "other.example", REFUSED],
  ["https://inner.example:PORT/doc", "seeded", "inner.example", REFUSED],
  ["https://inner.example:PORT/doc", "imported", "inner.example", REFUSED],
  ["inner.example", "typed", "inner.example", REFUSED],
  ["wiki.corp.example", "seeded", "api.corp.example", 200],
  ["wiki.corp.example", "seeded", "other.example", REFUSED],
  ["wiki.corp.example", "submitted", "api.corp.example", REFUSED],
  ["wiki.corp.example", "followed", "api.corp.example", REFUSED],
  ["public.example", "typed", "api.corp.example", REFUSED],
])("%s, %s, asking %s gives %s", async (source, addedBy, host, outcome) => {
  const network = { connectTo: [], internal: ["corp.example"] };
  const { visit, site } = await openWeb({ [`${host}/doc`]: "text" }, { network });
  const one = await visit(source.replace("PORT", String(site.port)), addedBy);
  expect(await outcomeOf(one, `https://${host}:${site.port}/doc`)).toBe(outcome);
  expect(site.connections().total).toBe(outcome === 200 ? 1 : 0);
});

test("a typed domain is no typed origin", async () => {
  const { visit } = await openWeb();
  expect((await visit("a.example")).access.typedOrigins).toBeUndefined();
});

test("a refusal names the link, though robots.txt was the request refused", async () => {
  const { visit, site } = await openWeb();
  const url = `https://127.0.0.1:${site.port}/doc`;
  expect(await (await visit()).fetch({ url, maxBytes: 10 })).toMatchObject({
    finding: { code: "private-address", url },
  });
});

test.each<[AddedBy, string | undefined]>([
  ["typed", "Bearer secret"],
  ["seeded", "Bearer secret"],
  ["submitted", undefined],
  ["followed", undefined],
])("a %s source sends the token %s", async (addedBy, sent) => {
  const { visit, site } = await openWeb({}, { network: { sourceTokens: { "https://a.example": "secret" } } });
  await outcomeOf(await visit("a.example", addedBy), "https://a.example/doc");
  expect(site.requests.map(({ headers }) => headers.authorization)).toEqual([sent, sent]);
});

test.each<[string, AddedBy, string | undefined]>([
  ["stranger.example", "seeded", undefined],
  ["stranger.example", "imported", undefined],
  ["docs.a.example", "seeded", "Bearer secret"],
  ["partner.example", "typed", "Bearer secret"],
])("%s, %s, links to a private host, which gets the token %s", async (source, addedBy, sent) => {
  const { visit, site } = await openWeb({}, { network: { sourceTokens: { "https://a.example": "secret" } } });
  await outcomeOf(await visit(source, addedBy), "https://a.example/doc");
  expect(site.requests.map(({ headers }) => headers.authorization)).toEqual([sent, sent]);
});
