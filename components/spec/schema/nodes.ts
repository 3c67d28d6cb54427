import { z } from "zod";
import { compareText } from "../json.ts";
import { oneOf, quote } from "../problems.ts";
import { kubeletSkew } from "../versions.ts";
import { providerId } from "./cloud.ts";
import { listOf, mapOf, onOrOff, type Refuse, refuser, repeated, section, text } from "./fields.ts";
import { nodeAddress, nodeIpv6Address } from "./ip.ts";
import { kindOf } from "./issues.ts";
import { isLabelValue, nameRule, nodeName, readQualifiedKey } from "./names.ts";
import { kubelet, nodeContainerd } from "./overrides.ts";
import { anyKubernetesVersion } from "./sources.ts";
import { nodeSsh } from "./ssh.ts";

function readLabelValue(value: string, refuse: Refuse): string {
  return isLabelValue(value)
    ? value
    : refuse(`${quote(value)} is not a valid value. Use ${nameRule}.`);
}

const labelValue = z
  .union([z.string(), z.number(), z.boolean(), z.null()], {
    error: ({ input }) => `is ${kindOf(input)}. Write it as text in quotes.`,
  })
  .transform((value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value)
      ? refuser(context)(`was read as the number ${value}, which may have lost digits. Quote it.`)
      : readLabelValue(String(value ?? ""), refuser(context)),
  );

const effects = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;

const manifestTaint = z.strictObject({
  key: z.string(),
  value: z.union([z.string(), z.int(), z.boolean()]).nullish(),
  effect: z.string(),
});

/** Also takes a taint copied from a Node's manifest. */
function spellTaint(taint: unknown): unknown {
  const { data } = manifestTaint.safeParse(taint);
  return data ? `${data.key}=${String(data.value ?? "")}:${data.effect}` : taint;
}

const taintForm = `Write "key=value:Effect" or "key:Effect", where Effect is ${oneOf(effects)}.`;

const taint = z
  .preprocess(spellTaint, z.string({ error: `is not a taint. ${taintForm}` }))
  .transform((written, context) => {
    const refuse = refuser(context);
    const [, key = "", value = "", ending] = /^([^=:]*)(?:=([^:]*))?:(.*)$/.exec(written) ?? [];
    const effect = effects.find((known) => known === ending);
    if (!effect) return refuse(`${quote(written)} is not a taint. ${taintForm}`);
    return { key: readQualifiedKey(key, refuse), value: readLabelValue(value, refuse), effect };
  });

const taints = listOf(taint, (list) =>
  repeated(list, ({ key, effect }) => `${key}:${effect}`).map(
    (name) => `${name} has several values. Keep one of them.`,
  ),
).transform((list) =>
  list.toSorted((a, b) => compareText(a.key, b.key) || compareText(a.effect, b.effect)),
);

export const nodeFields = {
  address: nodeAddress.describe("The node's IPv4 address inside the cluster."),
  ipv6Address: nodeIpv6Address
    .optional()
    .describe("The node's IPv6 address inside the cluster, with `network.ipv6`."),
  providerId: providerId
    .optional()
    .describe("The machine's ID at its cloud, with `cloud.provider: external`."),
  role: z
    .enum(["control-plane", "worker"])
    .prefault("worker")
    .describe("A cluster has 1, 3, 5 or 7 control-plane nodes, which also run etcd."),
  lost: onOrOff
    .prefault(false)
    .describe("Whether the host is gone for good. Another node may then take over its addresses."),
  kubernetesVersion: anyKubernetesVersion
    .optional()
    .describe(
      `Pins a worker's kubelet: no later than the cluster's version, and at most ${kubeletSkew} minors behind.`,
    ),
  labels: mapOf(text(readQualifiedKey), labelValue)
    .prefault({})
    .describe("The Node's labels. Any prefix but `keelson.io/` is allowed."),
  taints: taints.prefault([]).describe("The Node's taints: `key=value:Effect` or `key:Effect`."),
  ssh: nodeSsh.prefault({}).describe("How to reach this node, over the cluster's `ssh`."),
  kubelet: kubelet.prefault({}).describe("Merged over the cluster's `kubelet`."),
  containerd: nodeContainerd.prefault({}).describe("Merged over the cluster's `containerd`."),
};

export const nodes = mapOf(nodeName, section(nodeFields));
