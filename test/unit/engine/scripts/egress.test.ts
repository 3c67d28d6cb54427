import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe } from "vitest";
import { newAuthority } from "../../../fixtures/authorities.ts";
import { type FakeHost, test as base } from "../../../fixtures/hosts/fake-host.ts";
import { applyRuntime, equip } from "../../../fixtures/hosts/fake-runtime.ts";
import { components } from "../../../fixtures/scripts.ts";

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const test = base.extend<{ host: FakeHost; proxy: { address: string; requests: string[] } }>({
  host: async ({ host }, use) => {
    equip(host);
    host.remove("commands/curl");
    await use(host);
  },
  // It answers by itself, and forwards nothing.
  // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  proxy: async ({}, use) => {
    const requests: string[] = [];
    const server = createServer(({ method, url, headers }, response) => {
      requests.push(`${method} ${url}`);
      const isKnown = headers["proxy-authorization"] === `Basic ${btoa("me:p@ss")}`;
      response.writeHead(isKnown || url?.startsWith("/") ? 200 : 407).end("served");
    });
    await use({ address: await listen(server), requests });
    server.close();
  },
});

const mirrors = { registries: { "registry.k8s.io": "http://mirror.test" } };

function applyWith(host: FakeHost, address: string, password: string) {
  const url = `http://me:${password}@${address}`;
  const path = `keelson/credentials/${password}${host.path("etc/containerd/proxy-login.env")}`;
  host.write(path, `HTTP_PROXY=${url}\nHTTPS_PROXY=${url}\n`, 0o600);
  return applyRuntime(host, { mirrors, proxy: { url: `http://${address}` } }, password);
}

function askBucket(host: FakeHost, origin: string) {
  host.write(`login${host.keelson}/s3/secret`, "secret");
  const bucket = `S3_ORIGIN=${origin} S3_ROOT=/ S3_REGION=r S3_KEY_ID=id S3_CREDENTIALS=login`;
  return host.drive("runtime", `source keelson/bin/host/s3.sh; ${bucket} s3 GET a '' file`);
}

describe.concurrent("with a proxy", () => {
  test("downloads, apt and the bucket use it, and no other program learns of it", async ({
    host,
    proxy,
    expect,
  }) => {
    host.fake("apt-get", 'echo "$http_proxy $https_proxy $no_proxy" >"$ROOT/apt"');
    expect(await applyWith(host, proxy.address, "p%40ss")).toEqual({ status: 0, output: "" });
    const { status, output } = await host.drive(
      "runtime",
      `required_programs() { echo absent a a; }; install_packages
      get http://mirror.test/file file; get http://${proxy.address}/direct file; env`,
    );
    expect(status, output).toBe(0);
    expect(output).not.toMatch(/_proxy=|p%40ss/i);
    await askBucket(host, "http://bucket.test");
    expect(proxy.requests).toEqual([
      "HEAD http://mirror.test/v2/",
      "GET http://mirror.test/file",
      "GET /direct",
      "GET http://bucket.test/a",
    ]);
    const url = `http://me:p%40ss@${proxy.address}`;
    expect(host.read("apt").split(/[ ,]/).slice(0, 3)).toEqual([url, url, "localhost"]);
    expect(host.mode("keelson/curl/.curlrc")).toBe("600");
  });

  test("a wrong password changes nothing, and only a new one is tried", async ({
    host,
    proxy,
    expect,
  }) => {
    await applyWith(host, proxy.address, "p%40ss");
    const { status, output } = await applyWith(host, proxy.address, "swordfish");
    expect(status).toBe(1);
    expect(output).toContain("The proxy refused the login of node-1. Check proxy.username");
    expect(output + host.read("etc/containerd/proxy-login.env")).not.toContain("swordfish");
    expect((await applyWith(host, proxy.address, "p%40ss")).status).toBe(0);
    expect(proxy.requests).toHaveLength(2);

    expect((await applyRuntime(host, {})).status).toBe(0);
    expect(readdirSync(host.path("etc/containerd"))).not.toContain("proxy-login.env");
    expect((await host.drive("runtime", "env")).output).not.toContain("CURL_HOME");
  });

  test("one that does not answer is named", async ({ host, expect }) => {
    const closed = createServer();
    const address = await listen(closed);
    closed.close();
    const { output } = await applyWith(host, address, "swordfish");
    expect(output).toMatch(/node-1 got no answer through the proxy: curl: \(7\).*Check proxy.url/);
    expect(output).not.toContain("swordfish");
  });

  test("a package manager that quotes its URL shows no password", async ({ host, expect }) => {
    host.write("bash-env", 'command() { [[ $2 != jq ]] && builtin command "$@"; }\n');
    for (const manager of ["apt-get", "dnf"]) {
      host.fake(manager, '[ "$1" = update ] || { echo "Bad proxy $https_proxy"; exit 1; }');
    }
    const { output } = await applyWith(host, "127.0.0.1:1", "swordfish");
    expect(output).toContain("Bad proxy http://(a login)@127.0.0.1:1\nCould not install");
  });

  test("every curl but those of downloads and the bucket stays off it", ({ expect }) => {
    const proxied = readdirSync(components, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".sh"))
      .filter((file) => {
        const text = readFileSync(join(components, file), "utf8").replaceAll("\\\n", "");
        return /^[^#\n]*\bcurl +-(?!.*--noproxy '\*')/m.test(text);
      });
    expect(proxied.sort()).toEqual([
      "cluster/scripts/s3.sh",
      "engine/scripts/download.sh",
      "node-services/node/scripts/curl-settings.sh",
    ]);
  });
});

test("downloads trust the mirrors' CA, and the bucket's client does not", async ({
  host,
  expect,
  onTestFinished,
}) => {
  const issuer = newAuthority("mirror-ca");
  const leaf = newAuthority("mirror", { issuer, extensions: ["subjectAltName=IP:127.0.0.1"] });
  const tls = { cert: leaf.certificate, key: leaf.privateKey };
  const server = createTlsServer(tls, (_, response) => response.end("served"));
  onTestFinished(() => void server.close());
  const files = `https://${await listen(server)}`;

  await applyRuntime(host, { mirrors: { files, certificateAuthority: issuer.certificate } });
  expect(await host.drive("runtime", `get ${files}/a file`)).toEqual({ status: 0, output: "" });
  expect(host.read("file")).toBe("served");

  expect((await askBucket(host, files)).output).toContain("curl: (60)");
});
