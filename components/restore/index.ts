import * as pulumi from "@pulumi/pulumi";
import { downloadSettings, renderVariables } from "../host/bundle.ts";
import type { Host, Step } from "../host/host.ts";
import type { Hosts } from "../host/index.ts";
import type { Plan } from "../host/plan.ts";
import { awaitOutput } from "../host/pulumi-internals.ts";
import { type EncryptionKey, encryptionKeysItem } from "../host/recovery.ts";
import { unitId } from "../host/unit-id.ts";
import { controlPlaneNodes, downloadsOf, type NodeSpec, type Spec } from "../spec/index.ts";
import type { SnapshotKeys } from "./recovery.ts";
import { applySealedKeys, sendSnapshot } from "./transfers.ts";

export { SnapshotKeys } from "./recovery.ts";

export interface RestoreArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly request: NonNullable<Spec["restore"]>;
  readonly keys: SnapshotKeys;
  /** How a host reaches the bucket of snapshots. */
  readonly s3Settings: Readonly<Record<string, string>>;
}

/** Puts a snapshot's data under etcd, once for each request. The Units then start the cluster. */
export class Restore extends pulumi.ComponentResource {
  constructor(name: string, args: RestoreArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Restore", name, {}, opts);
    const { spec, hosts, request } = args;
    const opened = openKeys(args);
    for (const node of controlPlaneNodes(spec)) {
      const file = sendFile(args, hosts.of(node));
      const [check, ...rest] = stepsOn(node, args);
      hosts.declareStep(node, check, { parent: this, dependsOn: file });
      for (const step of rest) hosts.declareStep(node, step, { parent: this, dependsOn: opened });
    }

    const finish: Step = {
      name: "restore",
      script: "restore/finish.sh",
      words: [request.requestedAt],
      reason: ({ restores }) =>
        restores.includes(request.requestedAt) ? undefined : "the node forgets what it has cached",
    };
    for (const node of spec.nodes) hosts.declareStep(node, finish, { parent: this });
    this.registerOutputs();
  }
}

const isDue = ({ restoration }: Plan): boolean => restoration?.isSeeded === false;
const isDueOn = (node: NodeSpec, plan: Plan): boolean =>
  isDue(plan) && plan.restoration?.seed === node;

function stepsOn(
  node: NodeSpec,
  { spec, hosts, request, keys, s3Settings }: RestoreArgs,
): [Step, ...Step[]] {
  const host = hosts.of(node);
  const settings = renderVariables({
    SNAPSHOT: request.snapshot ?? "",
    NODES: spec.nodes.map(({ name }) => name).join(" "),
    HAS_RECOVERY_KEY: String(spec.backup.recoveryKey !== undefined),
    REQUIRE_OWN_DISK: String(spec.etcd.requireOwnDisk),
    ...downloadSettings("etcd", downloadsOf(spec).etcd),
    ...s3Settings,
  });
  return [
    {
      name: "restore-check",
      script: "restore/check.sh",
      words: keys.earlierIdentities.apply((earlier) => [
        host.fingerprintOf("kube-apiserver") ?? "",
        host.fingerprintOf("backup") ?? "",
        ...earlier.split(" ").filter(Boolean),
      ]),
      stdin: settings,
      needsReason: true,
      reason: (_, plan) => (isDueOn(node, plan) ? "the snapshot is checked" : undefined),
    },
    {
      name: "restore-stop",
      script: "restore/stop.sh",
      words: [],
      needsReason: true,
      reason: (_, plan) => (isDue(plan) ? "the control plane stops" : undefined),
    },
    {
      name: "restore-data",
      script: "restore/replace.sh",
      words: hosts.plan.then((plan) => (isDueOn(node, plan) ? [request.requestedAt] : [])),
      needsReason: true,
      reason: (_, plan) => (isDue(plan) ? "etcd's data is set aside" : undefined),
    },
  ];
}

async function sendFile({ hosts, request }: RestoreArgs, host: Host): Promise<pulumi.Resource[]> {
  if (request.file !== undefined && isDueOn(host.node, await hosts.plan)) {
    await sendSnapshot(host, request.file);
  }
  return [];
}

/** Between the check and the stop, so that a wrong recovery key stops nothing. */
async function openKeys({ spec, hosts, keys }: RestoreArgs): Promise<pulumi.Resource[]> {
  const { recoveryKey } = spec.backup;
  const plan = await hosts.plan;
  const seed = isDue(plan) ? plan.restoration?.seed : undefined;
  if (seed === undefined || recoveryKey === undefined || pulumi.runtime.isDryRun()) return [];
  const checks = await hosts.units([unitId(seed, "restore-check")]);
  await Promise.all(checks.map(({ urn }) => awaitOutput(urn)));
  const present = JSON.parse((await keys.present(encryptionKeysItem)) ?? "[]") as EncryptionKey[];
  await applySealedKeys(hosts.of(seed), spec, present);
  return [];
}
