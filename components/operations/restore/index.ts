import * as pulumi from "@pulumi/pulumi";
import { type EncryptionKey, encryptionKeysItem } from "../../cluster/recovery.ts";
import { restorationOf } from "../../cluster/restoration.ts";
import type { Host, Step } from "../../engine/host.ts";
import type { Hosts } from "../../engine/hosts.ts";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import type { Plan } from "../../engine/rollout/plan.ts";
import { unitId } from "../../engine/rollout/unit-id.ts";
import { downloadSettings, renderVariables } from "../../engine/unit/file-set.ts";
import { controlPlaneNodes, downloadsOf, type NodeSpec, type Spec } from "../../spec/index.ts";
import type { SnapshotKeys } from "./recovery.ts";
import { applySealedKeys, sendSnapshot } from "./transfers.ts";

interface RestoreArgs {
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
        restores.includes(request.requestedAt)
          ? undefined
          : { code: "request", text: "the node forgets what it has cached" },
    };
    for (const node of spec.nodes) hosts.declareStep(node, finish, { parent: this });
    this.registerOutputs();
  }
}

/** The node whose member is yet to get the snapshot's data, if this run is to give it. */
function dueSeed(spec: Spec, { facts }: Plan): NodeSpec | undefined {
  const restoration = restorationOf(spec, facts);
  return restoration?.isSeeded === false ? restoration.seed : undefined;
}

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
  const whenDue =
    (text: string, on?: NodeSpec): Step["reason"] =>
    (_, plan) => {
      const seed = dueSeed(spec, plan);
      return seed !== undefined && seed === (on ?? seed) ? { code: "request", text } : undefined;
    };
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
      reason: whenDue("the snapshot is checked", node),
    },
    {
      name: "restore-stop",
      script: "restore/stop.sh",
      words: [],
      needsReason: true,
      reason: whenDue("the control plane stops"),
    },
    {
      name: "restore-data",
      script: "restore/replace.sh",
      words: hosts.plan.then((plan) => (dueSeed(spec, plan) === node ? [request.requestedAt] : [])),
      needsReason: true,
      reason: whenDue("etcd's data is set aside"),
    },
  ];
}

async function sendFile(
  { spec, hosts, request }: RestoreArgs,
  host: Host,
): Promise<pulumi.Resource[]> {
  if (request.file !== undefined && dueSeed(spec, await hosts.plan) === host.node) {
    await sendSnapshot(host, request.file);
  }
  return [];
}

/** Between the check and the stop, so that a wrong recovery key stops nothing. */
async function openKeys({ spec, hosts, keys }: RestoreArgs): Promise<pulumi.Resource[]> {
  const { recoveryKey } = spec.backup;
  const seed = dueSeed(spec, await hosts.plan);
  if (seed === undefined || recoveryKey === undefined || pulumi.runtime.isDryRun()) return [];
  const checks = await hosts.units([unitId(seed, "restore-check")]);
  await Promise.all(checks.map(({ urn }) => awaitOutput(urn)));
  const present = JSON.parse((await keys.present(encryptionKeysItem)) ?? "[]") as EncryptionKey[];
  await applySealedKeys(hosts.of(seed), spec, present);
  return [];
}
