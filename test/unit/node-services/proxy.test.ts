import * as pulumi from "@pulumi/pulumi";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { declareSecrets } from "../../../components/engine/unit/secret-text.ts";
import { renderApiServer } from "../../../components/node-services/control-plane/render-api-server.ts";
import { toRedactedJson } from "../../../components/spec/index.ts";
import { features } from "../../../stacks/features.ts";
import { newAuthority } from "../../fixtures/authorities.ts";
import { renderRuntime } from "../../fixtures/engine.ts";
import { nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

const url = "http://proxy.example:3128";

function runtimeOf(stack: object) {
  const spec = specOf(stack);
  return renderRuntime(spec, nodeOf(spec, "worker-1"));
}
const fileOf = (stack: object, name: string) =>
  runtimeOf(stack).files.find(({ path }) => path.endsWith(name))?.content;
const exceptions = (stack: object, name: string) =>
  /NO_PROXY=(.*)/.exec(fileOf(stack, name))[1].split(",");

describe("the proxy key", () => {
  test("is normalised", () => {
    const noProxy = ["*.Corp.example", ".corp.example", "10.1.2.3/8", "FD00::1"];
    expect(specOf({ proxy: { url: "HTTP://[FD00::2]:80/", noProxy } }).proxy).toEqual({
      url: "http://[fd00::2]:80",
      apiServers: false,
      noProxy: ["10.0.0.0/8", "corp.example", "fd00::1"],
    });
  });

  test.each([
    [{ url: "http://me:swordfish@proxy.example:3128" }, "proxy.url: holds a login"],
    [{ url: "http://proxy.example" }, "proxy.url: is not a proxy's URL. Write it with a port"],
    [{ url: "socks5://proxy.example:1080" }, "proxy.url: is not a proxy's URL"],
    [{ url, username: "me:swordfish", password: "a" }, "proxy.username: holds a colon"],
    [{ url, username: "me" }, "proxy.password: is missing. Set it with `pulumi config set"],
    [{ url, password: "swordfish" }, "proxy.username: is missing"],
    [{ url, username: "me", password: "swordfish\n" }, "proxy.password: holds a line break"],
    [{ url, noProxy: "a.example,b.example" }, "Give one in each entry"],
    [{ url, noProxy: ["*"] }, "is not a domain, an address or a range"],
  ])("refuses %j", (proxy, message) => {
    expect(() => specOf({ proxy })).toThrow(message);
    expect(() => specOf({ proxy })).not.toThrow("swordfish");
  });
});

describe("containerd's variables", () => {
  const proxy = { url, noProxy: ["corp.example", "198.51.100.0/24"] };

  test("leave out loopback, the cluster and what the user lists", () => {
    const stack = {
      proxy,
      api: { endpoint: "api.example" },
      network: { clusterDomain: "k8s.own" },
    };
    expect(exceptions(stack, "proxy-nodes.env")).toEqual(
      expect.arrayContaining([
        ...["localhost", "127.0.0.1", "::1", "svc", "k8s.own", "10.244.0.0/16", "10.96.0.0/12"],
        ...["api.example", "corp.example", "cp-1", "192.0.2.11", "192.0.2.21"],
      ]),
    );
  });

  test("restart nothing when a node is added", () => {
    const before = runtimeOf({ proxy }).files;
    const changed = runtimeOf({ proxy, nodes: nodeMap(5, 2) }).files.filter(
      ({ content }, index) => content !== before[index].content,
    );
    expect(changed).toMatchObject([{ content: expect.stringContaining("2.22"), effect: "none" }]);
  });

  test("take effect at once for a node that serves images", () => {
    const stack = { proxy, mirrors: { registries: { "docker.io": "http://192.0.2.12:5000" } } };
    const nodes = exceptions(stack, "proxy.env").filter((entry) => entry.startsWith("192."));
    expect(nodes).toEqual(["192.0.2.12"]);
  });

  test("spell out a mirror in a listed range, for an older curl", () => {
    const listed = (address: string) =>
      exceptions({ proxy, mirrors: { files: `http://${address}` } }, "proxy-nodes.env");
    expect(listed("198.51.100.7")).toContain("198.51.100.7");
    expect(listed("203.0.113.7")).not.toContain("203.0.113.7");
  });

  test("are tried only with a server that is behind the proxy", () => {
    const probe = (mirrors: object) => runtimeOf({ proxy, mirrors }).settings.PROXY_PROBE_URL;
    const registries = { "registry.k8s.io": "https://images.corp.example" };
    expect(probe({})).toBe("https://registry.k8s.io/v2/");
    expect(probe({ registries })).toMatch(/^https:\/\/github.com\//);
    expect(probe({ registries, files: "https://files.corp.example" })).toBeUndefined();
  });
});

test("the proxy's password travels as a secret, in a form that needs no quoting", async () => {
  await pulumi.runtime.setMocks({
    newResource: ({ name }) => ({ id: name, state: { privateKeyPem: "key" } }),
    call: () => ({}),
  });
  const login = { username: "corp\\me", password: `swordfish "$'~:@/é` };
  const spec = specOf({ proxy: { url, ...login } });
  const [{ content }] = declareSecrets("a", { features, spec }, undefined)(spec.nodes[0]).runtime;
  expect(await pulumi.isSecret(content)).toBe(true);
  const text = await new Promise((resolve) => content.apply(resolve));
  const [, username, password] = /^HTTPS_PROXY=http:\/\/([\w%]+):([\w%]+)@proxy/m.exec(text);
  expect([username, password].map(decodeURIComponent)).toEqual(Object.values(login));
  const shown = toRedactedJson(spec) + JSON.stringify(runtimeOf({ proxy: { url, ...login } }));
  expect(shown).not.toContain("swordfish");
});

test("API servers get the proxy on request, with no login and no node's address", () => {
  const manifest = (apiServers: boolean, nodes = nodeMap(1, 1)) => {
    const proxy = { url, username: "me", password: "swordfish", apiServers };
    const spec = specOf({ proxy, nodes });
    return renderApiServer(spec, nodeOf(spec, "cp-1"), []).files[0].content;
  };
  expect(manifest(false)).not.toContain("PROXY");
  expect(manifest(true)).toMatch(/HTTPS_PROXY\s+value: http:\/\/proxy.example:3128\n/);
  expect(manifest(true)).toMatch(/NO_PROXY\s+value: "?0.0.0.0\/0,::\/0,localhost,svc,/);
  expect(manifest(true, nodeMap(3, 2))).toBe(manifest(true));
});

describe("certificate authorities", () => {
  const { certificate } = newAuthority("registry-ca");

  test("a registry has its own, and HTTPS mirrors share one", () => {
    const stack = {
      images: {
        certificateAuthorities: { "a.example:5000": certificate, "b.example": certificate },
      },
      mirrors: {
        registries: { "b.example": "https://m.example", "c.example": "http://m.example" },
        certificateAuthority: certificate,
      },
    };
    const [a, b, c] = ["a.example:5000", "b.example", "c.example"].map((registry) =>
      parse(fileOf(stack, `${registry}/hosts.toml`)),
    );
    expect(a).toEqual({ ca: "/etc/containerd/certs.d/a.example:5000/ca.crt" });
    for (const path of [a.ca, b.ca, b.host["https://m.example"].ca]) {
      expect(fileOf(stack, path)).toBe(certificate);
    }
    expect(c).toEqual({ host: { "http://m.example": { capabilities: ["pull", "resolve"] } } });
  });

  test.each([
    [{ images: { certificateAuthorities: { "a.example": "ca.crt" } } }, "not its path"],
    [
      { mirrors: { files: "http://m.example", certificateAuthority: certificate } },
      "no mirror uses",
    ],
  ])("are refused where they cannot work", (stack, message) => {
    expect(() => specOf(stack)).toThrow(message);
  });
});
