// A stack's configuration and state. Both hold secrets, so no message may quote them.
import { statSync } from "node:fs";
import { type Applied, appliedIn } from "../../components/api/drift/applied.ts";
import { type BastionKeys, storedBastionKeys } from "../../components/engine/ssh/bastion-pins.ts";
import { isMap, mapValues, parsePulumiConfig, type Spec } from "../../components/spec/index.ts";
import type { StackChoice } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { readPulumiJson } from "./spawn.ts";

/** The stack has never been up, or was destroyed. */
export class NoCluster extends Failure {}

export interface Deployment {
  readonly identity: string;
  /** By node name. */
  readonly pinnedKeys: ReadonlyMap<string, string>;
  readonly bastionKeys: BastionKeys;
  /** A run has begun to stop the cluster, so its hosts may be off. */
  readonly isAsleep: boolean;
  /** The stack's output of that name. */
  readonly certificateExpiry: Date | undefined;
  /** The API objects of Keelson and of the add-ons. */
  readonly objects: readonly Applied[];
}

/** By key, decrypted. `secret` marks a value that is encrypted in whole or in part. */
export type Settings = Record<string, { value?: string; objectValue?: unknown; secret?: boolean }>;

interface Resource {
  readonly urn: string;
  readonly type: string;
  /** The resource has been replaced, and waits for its deletion. */
  readonly delete?: boolean;
  readonly outputs?: Readonly<Record<string, unknown>>;
}

export function readSpec(choice: StackChoice): Spec {
  return specFrom(readSettings(choice));
}

export function readSettings({ stack, configFile }: StackChoice): Settings {
  // Pulumi takes a missing file for an empty one.
  if (configFile !== undefined && !statSync(configFile, { throwIfNoEntry: false })?.isFile()) {
    throw new Failure(`${configFile} is not a file. Give --config-file the path of a stack file.`);
  }
  const flags = configFile === undefined ? [] : [`--config-file=${configFile}`];
  return readPulumiJson(["config", "--json", ...flags], stack) as Settings;
}

export function specFrom(settings: Settings): Spec {
  return parsePulumiConfig(mapValues(settings, ({ value = "" }) => value));
}

export function readDeployment({ stack }: StackChoice): Deployment {
  const state = readPulumiJson(["stack", "export"], stack) as {
    deployment?: { resources?: Resource[] };
  };
  const resources = (state.deployment?.resources ?? []).filter((each) => !each.delete);
  let identity: unknown;
  let isAsleep = false;
  let certificateExpiry: Date | undefined;
  const pinnedKeys = new Map<string, string>();
  const machines: unknown[] = [];
  for (const { urn, type, outputs = {} } of resources) {
    if (/:Hosts\$pulumi:index:Stash::[^/]+\/identity$/.test(urn)) identity = outputs.output;
    if (/:Hosts\$pulumi:index:Stash::[^/]+\/sleep$/.test(urn)) isAsleep = Boolean(outputs.input);
    const end = type === "pulumi:pulumi:Stack" && outputs.certificateExpiry;
    if (typeof end === "string" && Date.parse(end)) certificateExpiry = new Date(end);
    const [, node] = /\/([^/]+)\/machine$/.exec(urn) ?? [];
    if (node === undefined || type !== "command:remote:Command") continue;
    machines.push(outputs);
    const hostKey = isMap(outputs.connection) && outputs.connection.hostKey;
    if (typeof hostKey === "string" && hostKey !== "") pinnedKeys.set(node, hostKey);
  }
  if (typeof identity !== "string") {
    throw new NoCluster("The stack has no cluster. Check --stack, or run pulumi up first.");
  }
  const objects = appliedIn(resources);
  const bastionKeys = storedBastionKeys(machines);
  return { identity, pinnedKeys, bastionKeys, isAsleep, objects, certificateExpiry };
}
