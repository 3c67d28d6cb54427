import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";

const inDepot = "--namespace=depot";
const object = (apiVersion, kind, name, body = {}) => ({
  ...{ apiVersion, kind, metadata: { name } },
  ...body,
});
const configMap = (name) => object("v1", "ConfigMap", name, { data: { a: "1" } });
const backend = { service: { name: "web", port: { number: 80 } } };
const ingress = object("networking.k8s.io/v1", "Ingress", "web", {
  spec: { rules: [{ http: { paths: [{ path: "/", pathType: "Prefix", backend }] } }] },
});
const service = object("v1", "Service", "web", {
  spec: { type: "ExternalName", externalName: "web.lab.example" },
});

function writeAddon(stack, manifests, charted) {
  const [files, folder] = ["depot-files", "depot-chart"].map((name) => join(stack.folder, name));
  mkdirSync(files, { recursive: true });
  mkdirSync(join(folder, "templates"), { recursive: true });
  const textOf = (objects) => objects.map((each) => JSON.stringify(each)).join("\n---\n");
  writeFileSync(join(files, "all.yaml"), textOf(manifests));
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: depot\nversion: 1.0.0\n");
  writeFileSync(join(folder, "templates/all.yaml"), textOf(charted));
  return { namespace: "depot", timeout: "2m", files: [files], chart: { folder } };
}

/** The lab has no ingress controller, so this gives the Ingress the address that `up` waits for. */
function admitIngress(stack) {
  const status = { loadBalancer: { ingress: [{ ip: "192.0.2.1" }] } };
  const patch = ["--subresource=status", "--type=merge", `--patch=${JSON.stringify({ status })}`];
  return vi.waitFor(() => stack.kubectl("patch", "ingress/web", inDepot, ...patch), {
    timeout: 300_000,
    interval: 1000,
  });
}

export function addonRemoval(stack) {
  const namespace = object("v1", "Namespace", "depot");
  let others;
  const uids = async () => {
    const { items } = await stack.get("configmaps,services,ingresses", inDepot);
    const ours = items.filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
    return Object.fromEntries(
      ours.map((it) => [`${it.kind}/${it.metadata.name}`, it.metadata.uid]),
    );
  };

  test("an Ingress in a folder of files gets the Service of the same add-on's chart", async () => {
    others = stack.settings.addons;
    await stack.kubectl("create", "namespace", "depot");
    for (const name of ["theirs", "adopted"]) {
      await stack.kubectl("create", "configmap", name, inDepot, "--from-literal=a=1");
    }
    const manifests = [namespace, ingress, configMap("adopted"), configMap("made")];
    stack.settings.addons = { ...others, depot: writeAddon(stack, manifests, [service]) };
    await Promise.all([stack.up(), admitIngress(stack)]);
    expect(Object.keys(await uids())).toHaveLength(5);
  });

  test("a move between a manifest and the chart deletes nothing", async () => {
    const before = await uids();
    writeAddon(stack, [namespace, ingress, service], [configMap("adopted"), configMap("made")]);
    await stack.up();
    expect(await uids()).toEqual(before);
  });

  test("removing the add-on keeps the Namespace, what others put there, and what it adopted", async () => {
    const before = await uids();
    stack.settings.addons = others ?? {};
    expect(await stack.up()).toMatch(/stay in the cluster unless deleteObjects.*Namespace\/depot/);
    const kept = ["ConfigMap/adopted", "ConfigMap/theirs"];
    expect(await uids()).toEqual(Object.fromEntries(kept.map((name) => [name, before[name]])));
  });

  test("deleteObjects deletes the Namespace, but not a later one of that name", async () => {
    stack.settings.deleteObjects = ["Namespace/depot"];
    expect(await stack.preview()).toContain("deletes these with all their data: Namespace/depot");
    await stack.up();
    await stack.kubectl("wait", "--for=delete", "namespace/depot", "--timeout=120s");

    await stack.kubectl("create", "namespace", "depot");
    expect(await stack.up()).toContain("Namespace/depot stays");
    expect((await stack.get("namespace", "depot")).status.phase).toBe("Active");
    await stack.kubectl("delete", "namespace", "depot");
    delete stack.settings.deleteObjects;
    if (!others) delete stack.settings.addons;
    await stack.up();
  });
}

/** It needs a cluster whose metrics-server is off. */
export function builtInSwap(stack) {
  test("metrics-server takes an add-on's objects over, and hands them back, in one run each", async () => {
    const { settings } = stack;
    const labels = { app: "theirs" };
    const containers = [{ name: "main", image: "docker.io/library/busybox:1.37.0" }];
    const template = { metadata: { labels }, spec: { containers } };
    const objects = [
      object("v1", "ServiceAccount", "metrics-server"),
      object("apps/v1", "Deployment", "metrics-server", {
        spec: { replicas: 0, selector: { matchLabels: labels }, template },
      }),
    ];
    const addons = { ...settings.addons, own: { namespace: "kube-system", wait: false, objects } };
    const get = (kind) => stack.get(kind, "metrics-server", "--namespace=kube-system");
    const upWith = (edit) => {
      stack.settings = { ...settings, ...edit };
      return stack.up();
    };

    await upWith({ addons });
    const { uid } = (await get("serviceaccount")).metadata;
    stack.settings = { ...settings, metricsServer: { enabled: true } };
    await stack.stockMirror();
    await stack.up();
    expect((await get("deployment")).status.availableReplicas).toBeGreaterThan(0);
    await upWith({ addons });
    expect((await get("deployment")).spec.selector.matchLabels).toEqual(labels);
    expect((await get("serviceaccount")).metadata.uid).toBe(uid);
    await upWith({});
  });
}
