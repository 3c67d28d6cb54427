import { once } from "node:events";
import * as fs from "node:fs";
import http from "node:http";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { type BundleOptions, makeBundle } from "../../../cli/bundle/bundle.ts";
import { listedChecksum } from "../../../cli/bundle/fetch-file.ts";
import { parseImageName } from "../../../cli/bundle/image-name.ts";
import { newAuthority } from "../../fixtures/authorities.ts";
import { nodeMap } from "../../fixtures/specs.ts";
import { sha256, startUpstream } from "../../fixtures/upstream.ts";

const issuer = newAuthority("ours");
const leaf = newAuthority("server", { issuer, extensions: ["subjectAltName=IP:127.0.0.1"] });
let upstream: Awaited<ReturnType<typeof startUpstream>>;
let root = "";
const at = (path: string) => join(root, path);
const blobs = () => fs.readdirSync(at("bundle/blobs"));
const catalog = () => JSON.parse(fs.readFileSync(at("bundle/bundle.json"), "utf8"));
const kubelet = "/dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubelet";
const layer = sha256("base on amd64");

function writeStack(changes: object = {}) {
  const stack = { kubernetesVersion: "1.34.3", nodes: nodeMap(1, 1), ...upstream.settings };
  const entries = Object.entries({ ...stack, ...changes }).map(([k, v]) => [`keelson:${k}`, v]);
  fs.writeFileSync(at("stack.yaml"), JSON.stringify({ config: Object.fromEntries(entries) }));
  const values = entries.map(([k, v]) => [k, { value: v.trim?.() ?? JSON.stringify(v) }]);
  fs.writeFileSync(at("config.json"), JSON.stringify(Object.fromEntries(values)));
}

/** Only a stack with a password needs Pulumi. */
function logIn(password: string) {
  const credentials = { [upstream.address]: { username: "me", password } };
  writeStack({ images: { registry: upstream.address, credentials } });
  fs.writeFileSync(at("pulumi"), `#!/bin/sh\n/bin/cat ${at("config.json")}`, { mode: 0o755 });
}

const run = (options: Partial<BundleOptions> = {}) =>
  makeBundle({
    ...{ folder: at("bundle"), configFile: at("stack.yaml"), node: ["worker-1"] },
    ...{ fetchOnly: true, arch: ["amd64"], retryDelay: 0, ...options },
  });

beforeEach(async () => {
  vi.spyOn(console, "error").mockReturnValue();
  root = fs.mkdtempSync(join(tmpdir(), "keelson-bundle-"));
  upstream = await startUpstream();
  writeStack();
  vi.stubEnv("PATH", root);
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) {
    vi.stubEnv(name, undefined);
  }
});
afterEach(() => {
  vi.unstubAllEnvs();
  upstream.stop();
  fs.rmSync(root, { recursive: true });
});

test("fetches the architectures in use, and the second time only what is damaged", async () => {
  const all = { node: undefined, arch: ["amd64", "arm64"] } as const;
  const { files, images } = await run(all);
  expect([files.length, images.length]).toEqual([14, 8]);
  expect(blobs()).toEqual(expect.arrayContaining([sha256(kubelet), sha256("base on arm64")]));
  expect(blobs()).not.toContain(sha256("base on s390x"));

  upstream.requests.length = 0;
  fs.truncateSync(at(`bundle/blobs/${layer}`), 3);
  expect((await run(all)).fetched).toEqual({ blobs: 1, bytes: "base on amd64".length });
  expect(upstream.requests).toEqual([
    `/v2/pause/blobs/sha256:${layer}?ns=${encodeURIComponent(upstream.address)}`,
  ]);
});

const cutOff = (response: http.ServerResponse) =>
  response.writeHead(200, { "content-length": 99 }).write("a part", () => response.destroy()) ||
  true;

test.each<[string, string, (response: http.ServerResponse) => unknown, string]>([
  ["a cut file", kubelet, cutOff, "was cut off"],
  ["a cut layer", layer, cutOff, "was cut off"],
  ["a changed file", kubelet, (r) => r.end("a part"), `but ${sha256(kubelet)} is published`],
  ["a changed layer", layer, (r) => r.end("a part"), `but ${layer} is published`],
  ["a missing file", kubelet, (r) => r.writeHead(404).end(), "404. Check the version"],
  ["a login page for a checksum", "kubelet.sha256", (r) => r.end("<p>"), "has no checksum"],
  [
    "a manifest that is not its digest's",
    "manifests/3.10.1",
    (r) => r.writeHead(200, { "docker-content-digest": `sha256:${layer}` }).end("a part"),
    `but ${layer} is published`,
  ],
  ["a login page for a manifest", "manifests/3.10.1", (r) => r.end("<p>"), "not part of an OCI"],
])("keeps nothing of %s, and goes on from there later", async (_, path, answer, words) => {
  upstream.intercept = ({ url }, response) => url.split("?")[0].endsWith(path) && answer(response);
  await expect(run()).rejects.toThrow(words);
  expect(blobs().filter((name) => [sha256("a part"), layer].includes(name))).toEqual([]);
  for (const name of blobs())
    expect(sha256(fs.readFileSync(at(`bundle/blobs/${name}`)))).toBe(name);
  expect(catalog().images).toEqual({});

  upstream.intercept = () => undefined;
  upstream.requests.length = 0;
  await run();
  expect(upstream.requests.join()).not.toContain("containerd");
});

test("tries again after a transient error", async () => {
  const faults = [cutOff, (response: http.ServerResponse) => response.writeHead(503).end()];
  upstream.intercept = ({ url }, response) => url === kubelet && faults.pop()?.(response);
  await run();
  expect([faults, blobs().includes(sha256(kubelet))]).toEqual([[], true]);
});

test.each([
  [503, 3],
  [429, 3],
  [404, 1],
])("after status %i, ends with %i requests", async (status, count) => {
  upstream.intercept = ({ url }, response) => url === kubelet && response.writeHead(status).end();
  await expect(run()).rejects.toThrow(`answered with status ${status}`);
  expect(upstream.requests.filter((url) => url === kubelet)).toHaveLength(count);
});

test("names an image as containerd will look for it", async () => {
  const digest = upstream.digestOf("app:1");
  const [tagged, pinned] = [`${upstream.address}/app:1`, `${upstream.address}/app@${digest}`];
  await run({ image: [tagged, `${upstream.address}/app:other@${digest}`] });
  const namesOf = (name: string) =>
    JSON.parse(
      fs.readFileSync(at(`bundle/blobs/${catalog().images[name].blobs.amd64[0]}`), "utf8"),
    ).manifests.map((each) => [each.annotations["io.containerd.image.name"], each.digest]);
  expect(namesOf(pinned)).toEqual([[pinned, digest]]);
  expect(namesOf(tagged)).toEqual([[tagged, digest], ...namesOf(pinned)]);
});

test("refuses an image of another architecture, and does not remember it", async () => {
  const image = [`${upstream.address}/single:1`];
  await expect(run({ image, arch: ["arm64"] })).rejects.toThrow("is not built for linux/arm64");
  expect((await run()).images).not.toContain(image[0]);
});

test("remembers extra images and earlier versions until --prune", async () => {
  const image = [`${upstream.address}/single:1`];
  await run({ image });
  writeStack({ kubernetesVersion: "1.34.4" });
  expect((await run()).images).toContain(image[0]);
  const old = [sha256(kubelet), sha256("single:1 on amd64")];
  expect(blobs()).toEqual(expect.arrayContaining(old));
  await run({ prune: true });
  expect(blobs().filter((name) => old.includes(name))).toEqual([]);
  expect((await run()).fetched.blobs).toBe(0);
});

test.each(["Basic", "Bearer"])("logs in by %s, and shows nobody else the login", async (scheme) => {
  const storage = await startUpstream();
  onTestFinished(storage.stop);
  const shown = [];
  storage.intercept = ({ headers }, response) => {
    shown.push(headers.authorization);
    return response.end("base on amd64");
  };
  const basic = `Basic ${btoa("me:right")}`;
  const challenge = { "www-authenticate": `${scheme} realm="${upstream.url}/token",service="s"` };
  upstream.intercept = ({ url, headers: { authorization } }, response) => {
    if (url.startsWith("/token?service=s&scope=repository")) {
      return response.writeHead(authorization === basic ? 200 : 401).end('{"token":"t"}');
    }
    if (!url.startsWith("/v2/")) return false;
    if (authorization !== (scheme === "Basic" ? basic : "Bearer t")) {
      return response.writeHead(401, challenge).end();
    }
    return url.includes(layer) && response.writeHead(307, { location: storage.url }).end();
  };
  logIn("wrong");
  const { message } = await run().catch((error) => error);
  expect(message).toContain("401. Check the image's name, and images.credentials");
  expect([message.includes("me:wrong"), message.includes(btoa("me:wrong"))]).toEqual([
    false,
    false,
  ]);
  logIn("right");
  await run();
  expect(shown).toEqual([undefined]);
});

test("trusts each CA for its own server", async () => {
  const secure = await startUpstream({ key: leaf.privateKey, cert: leaf.certificate });
  onTestFinished(secure.stop);
  const certificateAuthorities = { [secure.address]: issuer.certificate };
  const images = { registry: secure.address, certificateAuthorities };
  writeStack({ images, mirrors: { files: secure.url } });
  await expect(run()).rejects.toThrow(/containerd.*certificate.*NODE_EXTRA_CA_CERTS/);
  writeStack({ images, mirrors: { files: upstream.url } });
  await run();
  writeStack({ images, mirrors: { files: secure.url, certificateAuthority: issuer.certificate } });
  expect((await run()).files[0]).toContain(secure.url);
  expect(tls.getCACertificates()).not.toContain(issuer.certificate);
});

test("goes through the proxy, but for NO_PROXY", async () => {
  let tunnels = 0;
  const proxy = http.createServer().on("connect", (_, socket) => {
    tunnels += 1;
    const onward = connect(Number(new URL(upstream.url).port), "127.0.0.1");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const end of [socket, onward]) end.on("error", () => undefined);
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  vi.stubEnv("HTTP_PROXY", `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  await run();
  expect(tunnels).toBe(0);
  vi.stubEnv("NO_PROXY", undefined);
  await run({ arch: ["arm64"] });
  expect(tunnels).toBeGreaterThan(0);
});

test.each<[string, () => Partial<BundleOptions>]>([
  ['"x" is not a living node. Use one of cp-1, worker-1.', () => ({ node: ["x"] })],
  ["--arch needs --fetch-only", () => ({ fetchOnly: false })],
  ["holds no bundle", () => ({ fetchOnly: false, arch: undefined, sendOnly: true })],
  ["cannot hold the bundle (EEXIST", () => ({ folder: at("stack.yaml") })],
  ["is not an image's name", () => ({ image: ["https://r.example/a:1"] })],
  ["means the tag latest", () => ({ image: ["r.example/a"] })],
  ["means the tag latest", () => ({ image: [`r.example/a:latest@sha256:${layer}`] })],
  ["is damaged", () => (fs.writeFileSync(at("bundle.json"), "{"), { folder: root })],
])("refuses before it fetches: %s", async (words, options) => {
  await expect(run(options())).rejects.toThrow(words);
  expect(upstream.requests).toEqual([]);
});

test.each([
  ["nginx:1", "docker.io/library/nginx:1"],
  ["team/app:1", "docker.io/team/app:1"],
  ["index.docker.io/nginx:1", "docker.io/library/nginx:1"],
  ["localhost/a:1", "localhost/a:1"],
  ["registry:5000/a/b:V1", "registry:5000/a/b:V1"],
])("takes %s for %s", (written, full) => expect(parseImageName(written).full).toBe(full));

test.each([
  `${layer}\n`,
  `${sha256("")}  my-tool\n${layer} *tool\r\n`,
  `-----BEGIN PGP SIGNED MESSAGE-----\n\n${layer}  ./release/tool\n`,
])("finds a checksum in %j", (text) => expect(listedChecksum(text, "tool")).toBe(layer));
