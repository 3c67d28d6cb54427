import { gunzipSync } from "node:zlib";
import { readScript } from "../../components/engine/unit/scripts.ts";
import type { NodeSpec } from "../../components/spec/index.ts";
import type { Deployment } from "../pulumi.ts";
import { runScript } from "../run-script.ts";

/** One command's output, with its secrets still in it. */
export interface Piece {
  /** A relative path that cannot lead upwards. */
  readonly name: string;
  readonly read: () => string;
  /** Its last words, if it failed. */
  readonly fault: string | undefined;
}

/** Runs a part of host.sh or cluster.sh. Returns its pieces, or why there are none. */
export async function fetchPieces(
  node: NodeSpec,
  deployment: Deployment,
  part: "host" | "cluster" | "namespace" | "logs",
  ...words: string[]
): Promise<Piece[] | string> {
  const own = ["pieces", part === "host" ? "host" : "cluster"].map(
    (name) => `../cli/dump/${name}.sh`,
  );
  const script = ["host/base.sh", "host/admin.sh", ...own].map(readScript).join("");
  const { output, fault } = await runScript(node, deployment, script, part, ...words);
  if (fault !== undefined) return fault;
  if (!output.includes("fact\tend\n")) {
    return `its answer was cut short. Check that ${node.ssh.user} can run bash as root there.`;
  }
  const lines = output.matchAll(/fact\tpiece\t([\w./-]+)\t([^\t]*)\t(\d+)\t(.*)/g);
  return [...lines].map(([, name = "", body = "", status = "", errors = ""]) => ({
    name: name.replace(/(?<=^|\/)\.+(?=\/|$)/g, "_"),
    read: () => (body === "" ? "" : gunzipSync(Buffer.from(body, "base64")).toString()),
    fault:
      status === "0"
        ? undefined
        : Buffer.from(errors, "base64").toString().trim() || `exit status ${status}`,
  }));
}
