import { spawnSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { fromJsonText, namespace } from "../components/spec/index.ts";

export interface MaskedConfig {
  /** Keelson's settings by key, with `[secret]` in place of each encrypted value. */
  readonly values: ReadonlyMap<string, unknown>;
  /** Why `values` is empty. */
  readonly fault?: string;
}

/** Asks Pulumi's CLI, which joins the stack file, the project's defaults and environments as the run did. */
export function listMaskedConfig(): MaskedConfig {
  const stack = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  const file = configFileOfRun(process.ppid);
  const flags = ["--open", "--show-secrets=false", "--non-interactive", "--color=never"];
  if (file !== undefined) flags.push(`--config-file=${file}`);
  // Only the table masks single values. The JSON form leaves out the whole section.
  const { error, status, stdout, stderr } = spawnSync(
    "pulumi",
    ["config", `--stack=${stack}`, "--json=false", ...flags],
    {
      encoding: "utf8",
      maxBuffer: Infinity,
      env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
    },
  );
  if (status !== 0) {
    const fault = `pulumi config failed (${error?.message ?? stderr.trim()})`;
    return { values: new Map(), fault };
  }
  return { values: parseListing(stdout, pulumi.getProject()) };
}

export function parseListing(table: string, project: string): Map<string, unknown> {
  const rows = table.split(/\r?\n/).flatMap((line): [string, unknown][] => {
    // The table leaves out the project's own namespace.
    const [, owner = project, key, text = ""] = /^(?:([^\s:]+):)?(\S+) +(.*)$/s.exec(line) ?? [];
    return key !== undefined && owner === namespace ? [[key, fromJsonText(text.trim())]] : [];
  });
  return new Map(rows);
}

/** Pulumi does not pass `--config-file` on, but Linux shows the arguments of the engine, an ancestor. */
function configFileOfRun(pid: number): string | undefined {
  try {
    const [, ...args] = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    const options = { "config-file": { type: "string" } } as const;
    const file = parseArgs({ args, options, strict: false }).values["config-file"];
    if (typeof file === "string") return resolve(readlinkSync(`/proc/${pid}/cwd`), file);
    if (/\/pulumi( \(deleted\))?$/.test(readlinkSync(`/proc/${pid}/exe`))) return undefined;
    const [, parent] = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
    return configFileOfRun(Number(parent));
  } catch {
    // The stack's own file is the likeliest, and a wrong one only leads to a refusal.
    return undefined;
  }
}
