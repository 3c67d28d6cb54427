import type { Resource } from "@pulumi/pulumi";
import { Backups, s3Settings } from "../components/backup/index.ts";
import { Hibernation } from "../components/hibernation/index.ts";
import type { Hosts } from "../components/host/index.ts";
import { Reboots } from "../components/maintenance/index.ts";
import { PodRestarts } from "../components/restart/index.ts";
import { Restore, type SnapshotKeys } from "../components/restore/index.ts";
import { Rotation } from "../components/rotation/index.ts";
import type { Spec } from "../components/spec/index.ts";

interface OperationsArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly keys: SnapshotKeys;
  /** What stands for every object in the cluster. */
  readonly after: Promise<Resource[]>;
}

/** What keeps a cluster going, and what the stack file asks to be done to it. */
export function declareOperations(name: string, args: OperationsArgs, parent: Resource): void {
  const { spec, hosts, keys, after } = args;
  const { restore, maintenance } = spec;
  const child = { parent };

  if (restore !== undefined) {
    new Restore(name, { spec, hosts, keys, request: restore, s3Settings: s3Settings(spec) }, child);
  }
  if (maintenance.rebootedAt !== undefined) {
    new Reboots(name, { spec, hosts, request: maintenance.rebootedAt }, child);
  }
  const last: Resource[] = [
    new Backups(name, { spec, hosts }, child),
    new Rotation(name, { spec, hosts, after }, child),
  ];
  if (maintenance.restartedAt !== undefined) {
    const restarts = { spec, hosts, request: maintenance.restartedAt, after };
    last.push(new PodRestarts(name, restarts, child));
  }
  if (spec.hibernated) {
    new Hibernation(name, { spec, hosts, after: after.then((all) => [...all, ...last]) }, child);
  }
}
