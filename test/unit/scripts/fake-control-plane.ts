import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { renderEncryptionConfig } from "../../../components/pki/render.ts";
import { type FakeHost, test as base } from "./fake-host.ts";

const source = (name: string) => readFileSync(join(import.meta.dirname, name), "utf8");
const commands = "crictl curl df getent install kubectl mv sync systemctl timeout".split(" ");

export const staticPods = ["kube-scheduler", "kube-controller-manager", "kube-apiserver", "etcd"];
export const liveDatabase = "var/lib/etcd/member/snap/db";
export const quiet = { status: 0, output: "" };
export const refusal = (text: string | RegExp) => ({
  status: 1,
  output: expect.stringMatching(text),
});

/** What the fake etcd keeps: whose it is, and the keys that its Secrets are stored under. */
export const database = (content: object = {}) =>
  JSON.stringify({ identity: "cluster-1", revision: 7, keys: ["g1"], ...content });

export const node = (name: string, { ready = "True", ...spec } = {}) => ({
  kind: "Node",
  metadata: { name, resourceVersion: "1" },
  spec,
  status: { conditions: [{ type: "Ready", status: ready }] },
});

/** A ready pod on node-1. `owner` is its controller, as KIND/UID, or empty for none. */
export function pod(name: string, options: Record<string, unknown> = {}) {
  const { owner = "ReplicaSet/web", namespace = "shop", labels, fate, ...spec } = options;
  const [kind, uid] = String(owner).split("/");
  const ownerReferences = owner ? [{ kind, uid, controller: true }] : [];
  return {
    kind: "Pod",
    fate,
    metadata: { name, namespace, uid: `uid-${name}`, labels, ownerReferences },
    spec: { nodeName: "node-1", containers: [{ image: "web" }], ...spec },
    status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] },
  };
}

/** A running control-plane host and its cluster, behind fake-commands.sh. Changes go to `calls`. */
export class FakeControlPlane {
  readonly #host: FakeHost;

  constructor(host: FakeHost) {
    this.#host = host;
    host.copyScripts("backup", "etcd", "hibernation", "restart", "restore", "rotation");
    host.hurry();
    const tools = ["etcd", "etcdctl", "etcdutl"];
    for (const path of [
      ...commands.map((name) => `commands/${name}`),
      ...tools.flatMap((name) => [
        `usr/local/libexec/keelson/${name}`,
        `keelson/downloads/etcd/${name}`,
      ]),
    ]) {
      host.write(path, source("fake-commands.sh"), 0o755);
    }
    host.write("fake-kubectl.sh", source("fake-kubectl.sh"));
    host.write("keelson/downloads/etcd/.url", "etcd.tar.gz");
    host.write("keelson/rollout.env", "DRAIN_SECONDS=250\n");
    this.setRole("control-plane");

    for (const unit of staticPods) {
      const DRIVER = unit === "etcd" ? "etcd/member.sh" : "host/static-pod.sh";
      const urls = { HEALTH_URL: "https://health.invalid", OTHER_ENDPOINTS: "" };
      host.settle(unit, { DRIVER, GRACE_SECONDS: "1", ...urls });
      const manifest = `etc/kubernetes/manifests/${unit}.yaml`;
      host.write(manifest);
      host.write(
        `keelson/units/${unit}/good/files${host.path(manifest)}`,
        '\n    keelson.io/digest: "a"\n',
      );
    }
    this.start(...staticPods);
    for (const state of ["cat", "is-active"]) host.write(`kubelet-${state}`);
    host.write(liveDatabase, database({ revision: 9 }));
    this.setObjects();
  }

  setRole(role: string): void {
    this.#host.write(
      "keelson/node.env",
      `NODE_NAME=node-1\nNODE_ADDRESS=192.0.2.11\nNODE_ROLE=${role}\n`,
    );
  }

  start(...containers: string[]): void {
    for (const name of containers) this.#host.write(`containers/${name}`);
  }

  get running(): string[] {
    return this.list("containers");
  }

  list(folder: string): string[] {
    const path = this.#host.path(folder);
    return existsSync(path) ? readdirSync(path).sort() : [];
  }

  /** Gives the file set below `root` the API servers' keys, of which the first encrypts, and CAs. */
  writeCredentials(root: string, keys: string[], authorities: Record<string, string>): void {
    const write = (path: string, content: string) =>
      this.#host.write(`${root}${this.#host.root}/etc/kubernetes/${path}`, content);
    write(
      "apiserver/encryption.yaml",
      renderEncryptionConfig(keys.map((name) => ({ name, secret: "c2VjcmV0" }))),
    );
    for (const [stem, pem] of Object.entries(authorities)) write(`pki/${stem}.crt`, pem);
  }

  setObjects(...objects: object[]): void {
    this.#host.write("objects", JSON.stringify(objects));
  }

  get objects() {
    return JSON.parse(this.#host.read("objects"));
  }

  object(name: string) {
    return this.objects.find(({ metadata }) => metadata.name === name);
  }

  /** The changes since this was last called. */
  takeCalls(): string[] {
    const calls = this.#host.lines("calls");
    this.#host.write("calls");
    return calls;
  }

  /** The script is killed, without warning, at the first call or change that starts so. */
  killAt(start: string): void {
    this.#host.write("kill-at", start);
  }

  /** From now on, just the calls and changes that start with one of these fail. */
  fail(...starts: string[]): void {
    this.#host.write("failing", starts.map((start) => `${start}\n`).join(""));
  }
}

export const pem = (body: string) =>
  `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`;

export const test = base.extend<{ cluster: FakeControlPlane }>({
  cluster: ({ host }, use) => use(new FakeControlPlane(host)),
});
