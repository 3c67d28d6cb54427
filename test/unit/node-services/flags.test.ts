import { describe, expect, test } from "vitest";
import { renderApiServer } from "../../../components/node-services/control-plane/render-api-server.ts";
import { renderKubelet } from "../../../components/node-services/node/kubelet/render-kubelet.ts";
import { podOf } from "../../fixtures/bundles.ts";
import { nodeOf, specOf } from "../../fixtures/specs.ts";
import { problemsWith, specWith, withNode } from "../spec/stacks.ts";

const places = {
  apiServer: (extraArgs: unknown) => ({ apiServer: { extraArgs } }),
  controllerManager: (extraArgs: unknown) => ({ controllerManager: { extraArgs } }),
  scheduler: (extraArgs: unknown) => ({ scheduler: { extraArgs } }),
  etcd: (extraArgs: unknown) => ({ etcd: { extraArgs } }),
  kubelet: (extraArgs: unknown) => ({ kubelet: { extraArgs } }),
  node: (extraArgs: unknown) => withNode({ kubelet: { extraArgs } }),
};

describe.each(Object.entries(places))("the flags of %s", (_, stackWith) => {
  test.each<[unknown]>([
    [["--v=2", "--on", "--vmodule=a=1,b=2"]],
    [["vmodule=a=1", "on", "v=2", "vmodule=b=2", "-v=2"]],
    [[" --v  2 ", "--on=true", "--vmodule a=1,b=2"]],
    [["--v", 2, "--on", "--vmodule", "a=1,b=2"]],
    [["--on", "v=2", { name: "vmodule", value: "a=1" }, { name: "--vmodule", value: "b=2" }]],
  ])("mean the same as a map when written as %j", (list) => {
    const map = { v: 2, on: true, vmodule: ["a=1", "b=2"] };
    expect(specWith(stackWith(list))).toEqual(specWith(stackWith(map)));
    expect(specWith(stackWith(list))).not.toEqual(specWith({}));
  });
});

test.each<[unknown, string]>([
  [["--bind_address=::"], ".bind-address: is managed by Keelson"],
  [[{ name: "secure-port", value: 443 }], ".secure-port: is managed by Keelson"],
  [["--v=2", "--v=4"], ".v: is given several times with different values"],
  [["--v=2 --profiling"], ".v: is followed by another flag"],
  [['--v="2"'], ".v: has a value in quotes"],
  [["--v=a\nb"], ".v: holds a line break"],
  [[{ name: "v" }], ".v: has no value"],
  [[{ v: 2 }], "[0]: is a map, but not one of name and value"],
  [["--v = 2"], "[0]: is not a flag"],
  [["--v=2", null], "[1]: is not a flag"],
])("refuses the list %j", (list, problem) => {
  expect(problemsWith(places.apiServer(list))).toEqual([
    expect.stringContaining(`apiServer.extraArgs${problem}`),
  ]);
});

test.each<[object, string]>([
  [{ kubelet: { lockFile: "/run/a", extraArgs: ["--lock-file=/run/b"] } }, "would override"],
  [{ etcd: { quota: "4Gi", extraArgs: ["quota-backend-bytes=4294967296"] } }, "overridden"],
  [{ versions: { etcd: "3.7.0" }, ...places.etcd(["--experimental-a"]) }, "etcd 3.7 removed"],
  [
    {
      podSecurity: { warn: "baseline" },
      ...places.apiServer(["--disable-admission-plugins=PodSecurity"]),
    },
    "clashes with podSecurity",
  ],
])("a flag in a list conflicts with its key in %j", (stack, problem) => {
  expect(problemsWith(stack)).toEqual([expect.stringContaining(problem)]);
});

const own = "https://kubernetes.default.svc.cluster.local";
const [a, b] = ["/etc/kubernetes/pki/a", "/etc/kubernetes/pki/b"];

test.each<[string, string | string[], string[]]>([
  ["service-account-issuer", "https://z.example", ["https://z.example", own]],
  ["service-account-issuer", ["https://z", own, "https://a"], ["https://z", own, "https://a"]],
  ["api-audiences", ["vault", "api"], [`vault,api,${own}`]],
  ["api-audiences", `${own},vault`, [`${own},vault`]],
  ["tls-sni-cert-key", [`${b},${b}:x,y`, `${a},${a}`], [`${b},${b}:x,y`, `${a},${a}`]],
  ["tls-sni-cert-key", [a, `${b}:x`, "y"], [`${a},${b}:x,y`]],
  ["disable-admission-plugins", "LimitRanger, ResourceQuota,", ["LimitRanger,ResourceQuota"]],
])("the API server gets %s: %j as %j", (name, value, expected) => {
  const spec = specOf(places.apiServer({ [name]: value }));
  const { command } = podOf(renderApiServer(spec, nodeOf(spec, "cp-1"), [])).containers[0];
  expect(command.filter((word) => word.startsWith(`--${name}=`))).toEqual(
    expected.map((each) => `--${name}=${each}`),
  );
});

test("the kubelet gets reserved-memory once for each NUMA node", () => {
  const spec = specOf(places.kubelet({ "reserved-memory": ["1:memory=1Gi", "0:memory=2Gi"] }));
  const [service] = renderKubelet(spec, nodeOf(spec, "cp-1")).files;
  expect(JSON.stringify(service).match(/--reserved-memory=[\w:=,]+/g)).toEqual([
    "--reserved-memory=1:memory=1Gi",
    "--reserved-memory=0:memory=2Gi",
  ]);
});
