import * as pulumi from "@pulumi/pulumi";
import { readAddons } from "../components/cluster-services/addons/index.ts";
import type { Digests } from "../components/engine/hosts.ts";
import { digestOf } from "../components/engine/unit/credentials.ts";
import { namespace, parsePulumiConfig, SpecError } from "../components/spec/index.ts";
import type { ResolvedSettings } from "./declare.ts";
import { checkEncryptedValues } from "./encrypted-values.ts";
import { features } from "./features.ts";
import { listMaskedConfig } from "./masked-config.ts";

/** Reads every key, where `pulumi.Config` reads only those asked for and so misses a misspelt one. */
export function readConfig(): ResolvedSettings {
  const secretKeys = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]") as string[];
  try {
    const config = pulumi.runtime.allConfig();
    const exposed = checkEncryptedValues(config, secretKeys, listMaskedConfig);
    const spec = parsePulumiConfig(config, exposed);
    // Pulumi runs the program in the folder of Pulumi.yaml.
    return { spec, addons: readAddons(features, spec, process.cwd()), digests: digestsOf(config) };
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    // Pulumi prints a RunError without a stack trace.
    throw new pulumi.RunError(`The stack's configuration has problems:\n${error.message}`);
  }
}

function digestsOf(config: Record<string, string>): Digests {
  const prefix = `${namespace}:`;
  const ours = Object.entries(config).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(prefix.length), digestOf(text)]));
}
