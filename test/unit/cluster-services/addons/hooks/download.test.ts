import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import tls from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { downloadChart } from "../../../../../components/cluster-services/addons/hooks/download.ts";
import { newAuthority } from "../../../../fixtures/authorities.ts";

const login = { username: "me", password: "hunter2" };
const basic = `Basic ${btoa("me:hunter2")}`;

/** `answer` gives a status, a body and headers. */
async function serve(answer, server = http.createServer()) {
  const seen = [];
  server.on("request", ({ url, headers }, response) => {
    seen.push([url, headers.authorization]);
    const [status, body, more] = answer(url, headers.authorization);
    response.writeHead(status, more).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { host: `127.0.0.1:${server.address().port}`, seen };
}

const index = (url) => `entries:
  other:
  - version: 1.2.3
    urls:
    - other.tgz
  shop:
    - { version: 1.10, urls: [other.tgz] }
    - { version: v1.2.3, urls: ["${url}"] }
  shop-2:
  - { version: 1.2.3, urls: [other.tgz] }
generated: today`;
const from = (repository, more = {}) =>
  downloadChart({ repository, name: "shop", version: "1.2.3", ...more }).then(String);

test("a chart is found through its repository's index, with the login", async () => {
  const { host, seen } = await serve((url) => [
    200,
    url.endsWith(".yaml") ? index("a.tgz") : "chart",
  ]);
  expect(await from(`http://${host}/charts`, login)).toBe("chart");
  expect(seen).toEqual([
    ["/charts/index.yaml", basic],
    ["/charts/a.tgz", basic],
  ]);
  await expect(from(`http://${host}`, { version: "2.0.0" })).rejects.toThrow("lists no shop 2.0.0");
});

test.each(["a link", "a redirect"])(
  "the login does not follow %s to another server",
  async (way) => {
    const other = await serve(() => [200, "chart"]);
    const location = `http://${other.host}/a.tgz`;
    const { host } = await serve((url) =>
      url.endsWith(".yaml")
        ? [200, index(way === "a link" ? location : "a.tgz")]
        : [302, "", { location }],
    );
    expect(await from(`http://${host}`, login)).toBe("chart");
    expect(other.seen).toEqual([["/a.tgz", undefined]]);
  },
);

test("no message quotes a login in a link, or in a proxy variable that is no URL", async () => {
  const { host } = await serve(() => [200, index(`http://me:hunter2@${host}/a.tgz`)]);
  const messageOf = () => from(`http://${host}`).catch(({ message }) => message);
  expect(await messageOf()).toBe(
    `http://${host}/a.tgz has a login in it. Give its username and password in addonSecrets.`,
  );
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("https_proxy", "me:hunter2@[proxy");
  expect(await messageOf()).toBe(
    "HTTPS_PROXY or HTTP_PROXY is not a URL. Write it as in http://proxy.example:3128.",
  );
});

test("the proxy variables are heeded", async () => {
  const proxy = await serve((url) => [200, url.endsWith(".yaml") ? index("a.tgz") : "chart"]);
  const origin = await serve(() => [404, ""]);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("http_proxy", `http://${proxy.host}`).stubEnv("NO_PROXY", "");
  // Another spelling of this machine, which is not left out of the proxy.
  expect(await from(`http://${origin.host.replace("127.0.0.1", "[::ffff:7f00:1]")}`)).toBe("chart");
  await expect(from(`http://${origin.host}`)).rejects.toThrow("answered with status 404");
});

test("a registry is asked with the token that the login gets, and its blob is checked", async () => {
  const extensions = ["subjectAltName=IP:127.0.0.1"];
  const { certificate: cert, privateKey: key } = newAuthority("registry", { extensions });
  const digest = `sha256:${createHash("sha256").update("chart").digest("hex")}`;
  const mediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
  let blob = "chart";
  const { host, seen } = await serve((url, authorization) => {
    if (url.startsWith("/token"))
      return authorization === basic ? [200, '{"token":"t"}'] : [401, ""];
    const challenge = { "www-authenticate": `Bearer realm="https://${host}/token",service="s"` };
    if (authorization !== "Bearer t") return [401, "", challenge];
    return [
      200,
      url.includes("/blobs/") ? blob : JSON.stringify({ layers: [{ mediaType, digest }] }),
    ];
  }, https.createServer({ cert, key }));
  const repository = `oci://${host}/charts`;
  await expect(from(repository, login)).rejects.toThrow("that the system trusts its CA");
  const usual = tls.getCACertificates();
  onTestFinished(() => tls.setDefaultCACertificates(usual));
  tls.setDefaultCACertificates([cert]);

  expect(await from(repository, { ...login, version: "1.2.3+a" })).toBe("chart");
  expect(seen.map(([url]) => decodeURIComponent(url)).slice(1)).toEqual([
    "/token?service=s&scope=repository:charts/shop:pull",
    "/v2/charts/shop/manifests/1.2.3_a",
    `/v2/charts/shop/blobs/${digest}`,
  ]);
  await expect(from(repository)).rejects.toThrow("Give its username and password in addonSecrets.");
  blob = "other";
  await expect(from(repository, login)).rejects.toThrow("does not match its digest");
});
