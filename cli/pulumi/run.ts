// What Pulumi prints here holds secrets, so it stays in memory and out of every message.
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { statSync } from "node:fs";
import { type Applied, appliedIn } from "../../components/api/drift/applied.ts";
import { type BastionKeys, storedBastionKeys } from "../../components/engine/ssh/bastion-pins.ts";
import { isMap, parsePulumiConfig, type Spec } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { ask } from "./ask.ts";

/** The stack has never been up, or was destroyed. */
export class NoCluster extends Failure {}

export interface StackChoice {
  /** Without one, the stack that Pulumi has selected. */
  readonly stack?: string | undefined;
  readonly configFile?: string | undefined;
}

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

/** One key of the stack's configuration, decrypted. */
export interface Setting {
  readonly value?: string;
  readonly objectValue?: unknown;
  /** It is encrypted, or some part of it is. */
  readonly secret?: boolean;
}

export type Settings = Readonly<Record<string, Setting>>;

interface Resource {
  readonly urn: string;
  readonly type: string;
  /** It has been replaced, and waits for its deletion. */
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
  return ask(["config", "--json", ...flags], stack) as Settings;
}

export function specFrom(settings: Settings): Spec {
  return parsePulumiConfig(
    Object.fromEntries(Object.entries(settings).map(([key, { value = "" }]) => [key, value])),
  );
}

export function readDeployment({ stack }: StackChoice): Deployment {
  const state = ask(["stack", "export"], stack) as { deployment?: { resources?: Resource[] } };
  let identity: unknown;
  let isAsleep = false;
  let certificateExpiry: Date | undefined;
  const pinnedKeys = new Map<string, string>();
  const machines: unknown[] = [];
  for (const { urn, type, delete: isOld, outputs = {} } of state.deployment?.resources ?? []) {
    if (isOld) continue;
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
  const objects = appliedIn((state.deployment?.resources ?? []).filter((each) => !each.delete));
  const bastionKeys = storedBastionKeys(machines);
  return { identity, pinnedKeys, bastionKeys, isAsleep, objects, certificateExpiry };
}

/** Runs a command whose output has Pulumi's own masks over secrets. The caller judges the result. */
export function runMasked(
  words: readonly string[],
  { stack, configFile }: StackChoice,
): SpawnSyncReturns<string> {
  const flags = ["--non-interactive", "--color=never"];
  if (stack !== undefined) flags.push(`--stack=${stack}`);
  if (configFile !== undefined) flags.push(`--config-file=${configFile}`);
  return spawnSync("pulumi", [...words, ...flags], {
    encoding: "utf8",
    maxBuffer: Infinity,
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
  });
}
