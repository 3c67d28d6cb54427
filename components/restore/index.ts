import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { downloadSettings, renderVariables } from "../host/bundle.ts";
import type { Host, Step } from "../host/host.ts";
import type { Hosts } from "../host/index.ts";
import type { Plan } from "../host/plan.ts";
import { refusal } from "../host/refusal.ts";
import { settle } from "../host/settle.ts";
import { upload } from "../host/transfer.ts";
import { controlPlaneNodes, downloadsOf, type NodeSpec, type Spec } from "../spec/index.ts";

export interface RestoreArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly request: NonNullable<Spec["restore"]>;
  /** How a host reaches the bucket of snapshots. */
  readonly s3Settings: Readonly<Record<string, string>>;
}

/** Puts a snapshot's data under etcd, once for each request. The Units then start the cluster. */
export class Restore extends pulumi.ComponentResource {
  constructor(name: string, args: RestoreArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Restore", name, {}, opts);
    const { spec, hosts, request } = args;
    for (const node of controlPlaneNodes(spec)) {
      const file = sendFile(args, hosts.of(node));
      const [check, ...rest] = stepsOn(node, args);
      hosts.declareStep(node, check, { parent: this, dependsOn: file });
      for (const step of rest) hosts.declareStep(node, step, { parent: this });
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
  { spec, hosts, request, s3Settings }: RestoreArgs,
): [Step, ...Step[]] {
  const host = hosts.of(node);
  const settings = renderVariables({
    SNAPSHOT: request.snapshot ?? "",
    REQUIRE_OWN_DISK: String(spec.etcd.requireOwnDisk),
    ...downloadSettings("etcd", downloadsOf(spec).etcd),
    ...s3Settings,
  });
  return [
    {
      name: "restore-check",
      script: "restore/check.sh",
      words: [host.fingerprintOf("kube-apiserver") ?? "", host.fingerprintOf("backup") ?? ""],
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

/** Not a command's input: the state would hold the whole snapshot, and need the file in every run. */
async function sendFile({ hosts, request }: RestoreArgs, host: Host): Promise<pulumi.Resource[]> {
  if (request.file === undefined || !isDueOn(host.node, await hosts.plan)) return [];
  // Pulumi runs the program in the folder of Pulumi.yaml.
  const path = resolve(request.file);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw refusal(
      `Refused; nothing was stopped.\nrestore.file: ${path} is not a file. Give its path from the folder of Pulumi.yaml.`,
    );
  }
  if (pulumi.runtime.isDryRun()) return [];
  const [hostKey = "", command = ""] = await Promise.all([
    settle(host.machine.hostKey),
    settle(host.command("restore/receive.sh")),
    settle(host.scripts.urn),
  ]);
  await upload(host.node, hostKey, path, command).catch((error: unknown) => {
    throw refusal(`restore.file: nothing was stopped. ${(error as Error).message}`);
  });
  return [];
}
