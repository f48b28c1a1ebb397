import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { type Handler, type Page, reply } from "#fixtures/loopback/pages";
import { agentCard, openFeeds, server, skill, tarball, textOf } from "./support.js";

const SOURCE = "oci:images.example/sea/kit";
const API = "images.example/v2/sea/kit";
const MCP = "application/mcp-server-card+json";
const A2A = "application/a2a-agent-card+json";
const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const INDEX = "application/vnd.oci.image.index.v1+json";
const CHALLENGE = 'Bearer realm="https://auth.example/token",service="images.example",scope="repository:sea/kit:pull"';

/** A registry that wants an anonymous token, and sends blob requests on to a storage host. */
async function openRegistry(options?: Parameters<typeof openFeeds>[1]) {
  const issueToken: Handler = (request, response) => {
    const isAsked =
      decodeURIComponent(request.url ?? "") === "/token?service=images.example&scope=repository:sea/kit:pull";
    response.end(JSON.stringify(isAsked ? { access_token: "anonymous" } : {}));
  };
  const pages: Record<string, Page> = { "auth.example/token": issueToken };
  const guarded =
    (handler: Handler): Handler =>
    (request, response) =>
      (request.headers.authorization === "Bearer anonymous" ? handler : reply(401, { "www-authenticate": CHALLENGE }))(
        request,
        response,
      );
  const describe = (mediaType: string, bytes: Buffer) => ({
    mediaType,
    digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`,
    size: bytes.length,
  });

  function blob(mediaType: string, content: unknown, title?: string) {
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(textOf(content));
    const descriptor = describe(mediaType, bytes);
    pages[`storage.example/${descriptor.digest}`] = bytes;
    pages[`${API}/blobs/${descriptor.digest}`] = guarded(
      reply(307, { location: `https://storage.example/${descriptor.digest}?signed=1` }),
    );
    return { ...descriptor, annotations: title ? { "org.opencontainers.image.title": title } : undefined };
  }

  /** The last one pushed is `latest`. */
  function push(members: object) {
    const mediaType = "manifests" in members ? INDEX : MANIFEST;
    const bytes = Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType, ...members }));
    const descriptor = describe(mediaType, bytes);
    const page = guarded(reply(200, { "content-type": mediaType, "docker-content-digest": descriptor.digest }, bytes));
    for (const reference of ["latest", descriptor.digest]) pages[`${API}/manifests/${reference}`] = page;
    return descriptor;
  }
  return { ...(await openFeeds(pages, options)), pages, blob, push, guarded };
}

test("reads an index with an anonymous token, then follows an update and a deletion", async () => {
  const { crawl, blob, push, pages } = await openRegistry();
  const tides = (version: string) => push({ layers: [blob(MCP, server("example.sea/tides", { version }))] });
  const pilot = push({ artifactType: A2A, layers: [blob("application/json", agentCard("Pilot"))] });
  const content = blob(
    "application/vnd.agentskills.skill.content.v1.tar+gzip",
    tarball({ "moor/SKILL.md": skill("moor"), "moor/notes.md": skill("notes") }),
  );
  const moor = push({ artifactType: "application/vnd.agentskills.skill.v1", layers: [content] });
  const image = { mediaType: MANIFEST, digest: `sha256:${"0".repeat(64)}`, platform: { os: "linux" } };
  push({ manifests: [tides("1.0.0"), push({ manifests: [pilot, moor] }), image] });

  const first = await crawl(SOURCE);
  expect([first.names, first.codes]).toEqual([["Pilot", "example.sea/tides", "moor"], []]);
  expect(first.named("moor")?.identifier).toMatch(/^urn:air:images\.example:sea-kit-\w{8}-moor:skill$/);
  const to = (host: string) => first.requests.filter((request) => request.host === host);
  expect(to("auth.example")).toHaveLength(1);
  expect(to("storage.example").map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
  expect(JSON.stringify(first.report)).not.toContain("signed=1");

  const again = await crawl(SOURCE);
  expect(again.entries).toEqual(first.entries);
  expect(again.requests.filter(({ path }) => path.includes("sha256"))).toEqual([]);

  push({ manifests: [moor, tides("1.1.0")] });
  const updated = await crawl(SOURCE);
  expect(updated.identifiers).toEqual(first.identifiers.filter((identifier) => !identifier.endsWith(":agent")));
  expect(updated.named("example.sea/tides")?.version).toBe("1.1.0");

  pages[`${API}/manifests/latest`] = undefined;
  expect(await crawl(SOURCE)).toMatchObject({ outcome: "empty", entries: [] });
});

test("reads plain files as ORAS pushes them, a catalog that names them, and a card that is the config", async () => {
  const { crawl, blob, push } = await openRegistry();
  const plain = "application/vnd.oci.image.layer.v1.tar";
  const catalog = {
    entries: [{ identifier: "urn:air:sea.example:tides", displayName: "Tides", type: MCP, url: "cards/tides.json" }],
  };
  const files = push({
    layers: [
      blob("application/ai-catalog+json", catalog, "catalog.json"),
      blob(MCP, server("example.sea/tides"), "cards/tides.json"),
      blob(plain, skill("moor"), "SKILL.md"),
      blob(plain, skill("unasked"), "README.md"),
    ],
  });
  push({
    manifests: [
      files,
      push({ config: blob(A2A, agentCard("Pilot")), layers: [blob("application/vnd.oci.empty.v1+json", {})] }),
    ],
  });
  expect((await crawl(SOURCE)).names).toEqual(["Pilot", "Tides", "moor"]);
});

test("downloads nothing of a container image", async () => {
  const { crawl, blob, push } = await openRegistry();
  const layer = blob("application/vnd.oci.image.layer.v1.tar+gzip", tarball({ "SKILL.md": skill("moor") }));
  push({ config: blob("application/vnd.oci.image.config.v1+json", {}), layers: [layer] });
  const { codes, requests } = await crawl(SOURCE);
  expect([codes, requests.filter(({ path }) => path.includes("blobs"))]).toEqual([["feed-empty"], []]);
});

test("anything that does not match its digest, or is missing, fails the crawl and deletes nothing", async () => {
  const { crawl, blob, push, pages, guarded } = await openRegistry();
  const pinned = push({ layers: [blob(MCP, server("example.sea/tides"))] });
  const { entries } = await crawl(SOURCE);
  expect((await crawl(`${SOURCE}:other@${pinned.digest}`)).names).toEqual(["example.sea/tides"]);
  const fails = async (code: string) =>
    expect(await crawl(SOURCE)).toMatchObject({ outcome: "failed", codes: [code], entries });

  const layer = blob(MCP, server("example.sea/charts"));
  const child = push({ layers: [layer] });
  push({ manifests: [child] });
  pages[`storage.example/${layer.digest}`] = server("example.sea/forged");
  await fails("integrity-failed");
  pages[`storage.example/${layer.digest}`] = undefined;
  await fails("not-found");
  pages[`${API}/manifests/${child.digest}`] = guarded(reply(200, {}, '{"layers":[]}'));
  await fails("integrity-failed");
  pages[`${API}/manifests/latest`] = guarded(reply(200, { "docker-content-digest": child.digest }, '{"layers":[]}'));
  await fails("integrity-failed");
  push({ layers: [{ ...layer, digest: "../../other/blobs/x" }] });
  await fails("feed-unreadable");
  push({ errors: [] });
  await fails("feed-unreadable");
  push({ layers: [{ ...layer, size: 2 ** 40 }] });
  await fails("too-large");
  pages["auth.example/token"] = { token: "wrong" };
  await fails("http-blocked");
  pages["auth.example/token"] = undefined;
  await fails("not-found");
});

test("the layers of an image share one limit", async () => {
  const { crawl, blob, push } = await openRegistry({ limits: { archiveBytes: 30_000 } });
  const layer = (name: string) =>
    blob("application/agent-skills+gzip", tarball({ "SKILL.md": skill(name), zeros: "0".repeat(20_000) }));
  push({ layers: [layer("one")] });
  expect((await crawl(SOURCE)).names).toEqual(["one"]);
  push({ layers: [layer("one"), layer("two")] });
  expect(await crawl(SOURCE)).toMatchObject({ names: ["one"], codes: ["too-large"] });
});

test("a token service cannot be a private address, and the operator's token needs none", async () => {
  const { crawl, blob, push, pages, site } = await openRegistry();
  push({ layers: [blob(MCP, server("example.sea/tides"))] });
  const withToken = await openFeeds(pages, { sourceTokens: { "https://images.example": "anonymous" } });
  pages["auth.example/token"] = reply(302, { location: `https://127.0.0.1:${site.port}/token` });
  expect((await crawl(SOURCE)).codes).toEqual(["private-address"]);
  expect((await withToken.crawl(SOURCE)).names).toEqual(["example.sea/tides"]);
});

test.each([
  "oci:kit",
  "oci:sea/kit",
  "oci:images.example/sea/../kit",
  "oci:images.example/Kit",
  "oci:images.example/kit@md5:00",
])("%s is refused unasked", async (source) => {
  const { crawl } = await openRegistry();
  expect(await crawl(source)).toMatchObject({ outcome: "failed", codes: ["bad-feed"], requests: [] });
});
