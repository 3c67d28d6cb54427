import { describe, expect, test } from "vitest";
import { renderApiServer } from "../../../components/node-services/control-plane/render-api-server.ts";
import {
  renderControllerManager,
  renderScheduler,
} from "../../../components/node-services/control-plane/render-controllers.ts";
import { renderMember } from "../../../components/node-services/etcd/render.ts";
import { awkwardText } from "../../fixtures/awkward-text.ts";
import { flagsOf, podOf, yamlOf } from "../../fixtures/bundles.ts";
import { nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

function render(stack: object = {}) {
  const spec = specOf(stack);
  const node = nodeOf(spec, "cp-1");
  return {
    apiServer: renderApiServer(spec, node, ["https://192.0.2.11:2379"]),
    controllerManager: renderControllerManager(spec, node),
    scheduler: renderScheduler(spec, node),
    etcd: renderMember(spec, node),
  };
}

/** What the kubelet makes of a word of a pod's command. */
const expand = (word: string) =>
  word.replace(/\$\$|\$\(.*?\)/g, (found) => (found === "$$" ? "$" : "(a variable's value)"));

describe.each(["apiServer", "controllerManager", "scheduler", "etcd"])("%s", (key) => {
  test("gets each extra flag as written", () => {
    const extraArgs = Object.fromEntries(awkwardText.map((text, index) => [`x${index}`, text]));
    const flags = flagsOf(render({ [key]: { extraArgs } })[key]);
    expect(Object.keys(extraArgs).map((name) => expand(flags[name]))).toEqual(awkwardText);
  });

  test("gets its own volumes and requests, and no other pod does", () => {
    const extraVolumes = [{ name: "on", hostPath: "/srv/a b: c", mountPath: "/data" }];
    const units = render({ [key]: { extraVolumes, requests: { cpu: 2, memory: "1Gi" } } });
    const { volumes, containers } = podOf(units[key]);
    const hostPath = { path: "/srv/a b: c", type: "DirectoryOrCreate" };
    expect(volumes).toContainEqual({ name: "on", hostPath });
    const [{ volumeMounts, resources }] = containers;
    expect(volumeMounts).toContainEqual({ name: "on", mountPath: "/data", readOnly: true });
    expect(resources.requests).toEqual({ cpu: "2", memory: "1Gi" });
    expect({ ...units, [key]: null }).toEqual({ ...render(), [key]: null });
  });

  test("has a mount for every path in its flags", () => {
    const unit = render()[key];
    const mounts = podOf(unit).containers[0].volumeMounts.map(({ mountPath }) => `${mountPath}/`);
    const paths = Object.values(flagsOf(unit)).filter((value) => value.startsWith("/"));
    expect(paths).not.toEqual([]);
    expect(paths.filter((path) => !mounts.some((at) => `${path}/`.startsWith(at)))).toEqual([]);
  });
});

test("a user's flag replaces Keelson's, however it is spelt", () => {
  const extraArgs = { "--leader_elect": false };
  const { scheduler } = render({ nodes: nodeMap(1, 1), scheduler: { extraArgs } });
  const { command } = podOf(scheduler).containers[0];
  expect(command.filter((word) => word.includes("leader"))).toEqual(["--leader-elect=false"]);
});

test.each([
  ["AlwaysPullImages", "NodeRestriction,AlwaysPullImages"],
  [["AlwaysPullImages", "NodeRestriction"], "NodeRestriction,AlwaysPullImages"],
])("the admission plugins %j keep NodeRestriction", (plugins, expected) => {
  const { apiServer } = render({
    apiServer: { extraArgs: { "enable-admission-plugins": plugins } },
  });
  expect(flagsOf(apiServer)["enable-admission-plugins"]).toBe(expected);
});

test("feature gates reach Kubernetes' programs, and not etcd", () => {
  const { etcd, ...programs } = render({ featureGates: { Second: false, First: true } });
  const gates = Object.values(programs).map((unit) => flagsOf(unit)["feature-gates"]);
  expect(gates).toEqual(Array(3).fill("First=true,Second=false"));
  expect(etcd).toEqual(render().etcd);
});

test.each([
  ["cluster", "192.0.2.11"],
  ["all", "0.0.0.0"],
])("with api.listen %s, the API server binds %s", (listen, address) => {
  expect(flagsOf(render({ api: { listen } }).apiServer)).toMatchObject({
    "bind-address": address,
    "advertise-address": "192.0.2.11",
  });
});

test("the cluster's ranges and domain reach the API server and the controller manager", () => {
  const [podCidr, serviceCidr] = ["10.200.0.0/16", "10.100.0.0/16"];
  const network = { podCidr, serviceCidr, nodeMaskSize: 25, clusterDomain: "cluster.example" };
  const { apiServer, controllerManager } = render({ network });
  expect(flagsOf(apiServer)).toMatchObject({
    "service-cluster-ip-range": serviceCidr,
    "service-account-issuer": "https://kubernetes.default.svc.cluster.example",
  });
  expect(flagsOf(controllerManager)).toMatchObject({
    "service-cluster-ip-range": serviceCidr,
    "cluster-cidr": podCidr,
    "node-cidr-mask-size": "25",
  });
});

test("anonymous clients reach the health paths only, which covers every probe", () => {
  const { apiServer } = render();
  const open = yamlOf(apiServer, "authentication.yaml").anonymous.conditions.map(
    ({ path }) => path,
  );
  const { startupProbe, livenessProbe, readinessProbe } = podOf(apiServer).containers[0];
  expect(open.toSorted()).toEqual(["/healthz", "/livez", "/readyz"]);
  for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) {
    expect(open).toContain(httpGet.path.split("?")[0]);
  }
});

test("the audit log holds no bodies, where Secrets would be", () => {
  const levels = yamlOf(render().apiServer, "audit-policy.yaml").rules.map(({ level }) => level);
  expect(new Set(levels)).toEqual(new Set(["None", "Metadata"]));
});
