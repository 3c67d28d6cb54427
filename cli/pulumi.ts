// What Pulumi prints here holds secrets, so it stays in memory and out of every message.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { isMap, parsePulumiConfig, type Spec } from "../components/spec/index.ts";
import { Failure } from "./failure.ts";

export interface StackChoice {
  /** Without one, the stack that Pulumi has selected. */
  readonly stack?: string | undefined;
  readonly configFile?: string | undefined;
}

export interface Deployment {
  readonly identity: string;
  /** By node name. */
  readonly pinnedKeys: ReadonlyMap<string, string>;
}

interface Resource {
  readonly urn: string;
  readonly type: string;
  /** It has been replaced, and waits for its deletion. */
  readonly delete?: boolean;
  readonly outputs?: Readonly<Record<string, unknown>>;
}

export function readSpec({ stack, configFile }: StackChoice): Spec {
  // Pulumi takes a missing file for an empty one.
  if (configFile !== undefined && !statSync(configFile, { throwIfNoEntry: false })?.isFile()) {
    throw new Failure(`${configFile} is not a file. Give --config-file the path of a stack file.`);
  }
  const flags = configFile === undefined ? [] : [`--config-file=${configFile}`];
  const config = ask(["config", "--json", ...flags], stack) as Record<string, { value?: string }>;
  return parsePulumiConfig(
    Object.fromEntries(Object.entries(config).map(([key, { value = "" }]) => [key, value])),
  );
}

export function readDeployment({ stack }: StackChoice): Deployment {
  const state = ask(["stack", "export"], stack) as { deployment?: { resources?: Resource[] } };
  let identity: unknown;
  const pinnedKeys = new Map<string, string>();
  for (const { urn, type, delete: isOld, outputs = {} } of state.deployment?.resources ?? []) {
    if (isOld) continue;
    if (/:Hosts\$pulumi:index:Stash::[^/]+\/identity$/.test(urn)) identity = outputs.output;
    const [, node] = /\/([^/]+)\/machine$/.exec(urn) ?? [];
    if (node === undefined || type !== "command:remote:Command") continue;
    const hostKey = isMap(outputs.connection) && outputs.connection.hostKey;
    if (typeof hostKey === "string" && hostKey !== "") pinnedKeys.set(node, hostKey);
  }
  if (typeof identity !== "string") {
    throw new Failure("The stack has no cluster. Check --stack, or run pulumi up first.");
  }
  return { identity, pinnedKeys };
}

/** Pulumi finds the project from the working folder, which `npm run` makes the project's root. */
function ask(words: readonly string[], stack: string | undefined): unknown {
  const flags = ["--show-secrets", "--non-interactive", "--color=never"];
  if (stack !== undefined) flags.push(`--stack=${stack}`);
  const { error, status, stdout, stderr } = spawnSync("pulumi", [...words, ...flags], {
    encoding: "utf8",
    maxBuffer: Infinity,
    env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
  });
  const command = `pulumi ${words[0] ?? ""}`;
  if (error && "code" in error && error.code === "ENOENT") {
    throw new Failure("pulumi is not on PATH, and only it can read the stack. Install it.");
  }
  if (error) throw new Failure(`${command} could not be run (${error.message}).`);
  if (status !== 0) throw new Failure(explain(command, stderr.trim().replace(/^error: /, "")));
  try {
    return JSON.parse(stdout, unwrapSecret);
  } catch {
    // The parser's message would quote the text.
    throw new Failure(`${command} did not print JSON. Check that pulumi on PATH is Pulumi's CLI.`);
  }
}

function explain(command: string, complaint: string): string {
  const fix = "Give --stack one of the names that pulumi stack ls shows.";
  if (complaint.includes("no stack selected")) return `No stack is selected. ${fix}`;
  const [, name] = /no stack named '(.*)' found/.exec(complaint) ?? [];
  if (name !== undefined) return `There is no stack named ${name}. ${fix}`;
  return `${command} failed: ${complaint || "it gave no reason"}`;
}

/** The state marks a secret with this key, and holds its value as JSON text. */
const signature = "4dabf18193072939515e22adb298388d";

function unwrapSecret(_key: string, value: unknown): unknown {
  const text = isMap(value) && signature in value ? value.plaintext : undefined;
  return typeof text === "string" ? JSON.parse(text, unwrapSecret) : value;
}
