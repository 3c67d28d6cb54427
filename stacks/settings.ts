// From a program's arguments, which may hold Outputs, to plain values.
import * as pulumi from "@pulumi/pulumi";
import { readAddons } from "../components/cluster-services/addons/index.ts";
import type { Digests } from "../components/engine/hosts.ts";
import {
  isWrappedSecret,
  serialize,
  unknownValue,
  unwrapSecret,
} from "../components/engine/pulumi/internals.ts";
import { refusal } from "../components/engine/pulumi/refusal.ts";
import type { Origin } from "../components/engine/survey/origins.ts";
import { digestOf } from "../components/engine/unit/credentials.ts";
import {
  formatPath,
  isMap,
  mapValues,
  parseSpec,
  type Path,
  type Problem,
  problemAt,
  SpecError,
  staysSecret,
} from "../components/spec/index.ts";
import type { ResolvedSettings } from "./declare.ts";
import { features } from "./features.ts";
import type { ClusterSettings } from "./settings-type.ts";
import { standInFor } from "./stand-ins.ts";

/**
 * Waits for the Outputs in `settings`, and checks the result as a stack file is checked.
 * `dependsOn` names machines whose addresses are given as plain text.
 */
export async function resolveSettings(
  settings: ClusterSettings,
  dependsOn: pulumi.ResourceOptions["dependsOn"] = [],
): Promise<ResolvedSettings> {
  const { nodes, ...rest } = settings;
  const [whole, shared, own] = await Promise.all([
    serialize(settings),
    resourcesBehind([rest, dependsOn]),
    Promise.all(
      Object.entries(isMap(nodes) ? nodes : {}).map(async ([name, node]) => ({
        name,
        resources: await resourcesBehind(node),
      })),
    ),
  ]);
  const notes: Notes = { unknown: [], problems: [] };
  const plain = toPlain(whole, [], notes) as Record<string, unknown>;
  const origins = own.map(({ name, resources }): [string, Origin] => [
    name,
    { resources: [...shared, ...resources], unknown: unknownPartOf(name, notes.unknown) },
  ]);
  try {
    if (notes.problems.length > 0) throw new SpecError(notes.problems);
    const spec = parseSpec(plain);
    // Pulumi runs the program in the folder of Pulumi.yaml.
    const addons = readAddons(features, spec, process.cwd());
    return { spec, addons, digests: digestsOf(plain), origins: new Map(origins) };
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    const problems = error.problems.map((problem) => explainUnknown(problem, notes.unknown));
    throw refusal(`The cluster's arguments have problems:\n${new SpecError(problems).message}`);
  }
}

async function resourcesBehind(input: unknown): Promise<pulumi.Resource[]> {
  const resources = new Set<pulumi.Resource>();
  await serialize(input, resources);
  return [...resources];
}

interface Notes {
  readonly unknown: Path[];
  readonly problems: Problem[];
}

function toPlain(value: unknown, path: Path, notes: Notes): unknown {
  if (value === unknownValue) return standInFor(path, notes.unknown.push(path));
  if (isWrappedSecret(value)) {
    const message =
      "is a secret, which previews and the state would show. Pass it through pulumi.unsecret if that is fine; docs/configuration.md lists the keys that stay secret.";
    if (!staysSecret(path)) notes.problems.push(problemAt(path, message));
    return toPlain(unwrapSecret(value), path, notes);
  }
  if (Array.isArray(value)) return value.map((item, at) => toPlain(item, [...path, at], notes));
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    toPlain(item, [...path, key], notes),
  ]);
  return Object.fromEntries(entries);
}

function unknownPartOf(node: string, unknown: readonly Path[]): Origin["unknown"] {
  const keys = unknown.flatMap(([section, name, key]) => {
    if (section === "ssh") return [section];
    return section === "nodes" && name === node ? [key] : [];
  });
  if (keys.includes("address") || keys.includes("ipv6Address")) return "address";
  return keys.includes("ssh") ? "login" : undefined;
}

function explainUnknown(problem: Problem, unknown: readonly Path[]): Problem {
  const message =
    "is not known before pulumi up, and there is no preview without it. Give a plain value, or first create what it comes from.";
  return unknown.map(formatPath).includes(problem.path) ? { ...problem, message } : problem;
}

/** Without the nodes' logins, since a machine that is off may lose its public address. */
function digestsOf(plain: Record<string, unknown>): Digests {
  const textOf = (value: unknown): string =>
    JSON.stringify(value, (key, item: unknown) => (key === "ssh" ? undefined : item));
  return mapValues(plain, (value) => digestOf(textOf(value)));
}
