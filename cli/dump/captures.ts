import { gunzipSync } from "node:zlib";
import type { NodeSpec } from "../../components/spec/index.ts";
import { runScript, withBaseScript } from "../hosts/run-script.ts";
import type { Deployment } from "../pulumi/run.ts";

/** One command's output, with its secrets still in it. */
export interface Capture {
  /** A relative path without `..`. */
  readonly name: string;
  readonly read: () => string;
  /** The last line of its standard error, if it failed. */
  readonly error: string | undefined;
}

export type Part = "host" | "cluster" | "namespace" | "logs";

/** Runs a part of host.sh or cluster.sh. Returns its captures, or why there are none. */
export async function fetchCaptures(
  node: NodeSpec,
  deployment: Deployment,
  part: Part,
  ...words: string[]
): Promise<Capture[] | string> {
  const partScript = `../cli/dump/${part === "host" ? "host" : "cluster"}.sh`;
  const script = withBaseScript("cluster/scripts/admin.sh", "../cli/dump/captures.sh", partScript);
  const { output, fault } = await runScript(node, deployment, script, part, ...words);
  if (fault !== undefined) return fault;
  if (!output.includes("fact\tend\n")) {
    return `its answer was cut short. Check that ${node.ssh.user} can run bash as root there.`;
  }
  const lines = output.matchAll(/fact\tcapture\t([\w./-]+)\t([^\t]*)\t(\d+)\t(.*)/g);
  return [...lines].map(([, name = "", body = "", status = "", errors = ""]) => ({
    name: name.replace(/(?<=^|\/)\.+(?=\/|$)/g, "_"),
    read: () => (body === "" ? "" : gunzipSync(Buffer.from(body, "base64")).toString()),
    error:
      status === "0"
        ? undefined
        : Buffer.from(errors, "base64").toString().trim() || `exit status ${status}`,
  }));
}
