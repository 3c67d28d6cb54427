import { type Facts, parseFacts, reportOf } from "../../components/engine/survey/facts.ts";
import { surveyScript } from "../../components/engine/unit/scripts.ts";
import type { NodeSpec } from "../../components/spec/index.ts";
import { features } from "../../stacks/features.ts";
import { claimOf, runScript, withBaseScript } from "../hosts/run-script.ts";
import type { Deployment } from "../pulumi/run.ts";
import type { Restart } from "./status.ts";

/** What an etcd member reports about itself. */
interface MemberDetails {
  readonly leader: string | null;
  readonly sizeBytes: number;
  readonly usedBytes: number;
  readonly quotaBytes: number;
  readonly isLearner: boolean;
  readonly alarms: readonly string[];
}

export interface ApiNode {
  readonly name: string;
  readonly version: string;
  readonly isCordoned: boolean;
  /** The types of the conditions that are true. */
  readonly conditions: readonly string[];
}

interface FailingPod {
  readonly name: string;
  readonly node: string | null;
  readonly reason: string;
}

/** The survey's facts, and what inspect.sh adds. Whatever did not answer is absent. */
export interface Inspection {
  readonly facts: Facts;
  readonly restarts: readonly Restart[];
  readonly backupsSince?: Date | undefined;
  readonly member?: MemberDetails | undefined;
  readonly apiNodes?: readonly ApiNode[] | undefined;
  readonly failingPods?: readonly FailingPod[] | undefined;
}

export interface Absence {
  readonly state: "unreachable" | "blank" | "foreign";
  readonly message: string;
}

/** One read-only visit to a host. */
export async function inspect(
  node: NodeSpec,
  deployment: Deployment,
): Promise<Inspection | Absence> {
  const script =
    withBaseScript("cluster/scripts/admin.sh", "../cli/status/inspect.sh") + surveyScript(features);
  const { output, fault } = await runScript(node, deployment, script);
  if (fault !== undefined) return { state: "unreachable", message: fault };
  const inspection = parseInspection(output);
  const { claim, clockOffset } = inspection.facts;
  // The clock is the last fact.
  if (Number.isNaN(clockOffset)) {
    const message = `its answer was cut short. Check that ${node.ssh.user} can run bash as root there.`;
    return { state: "unreachable", message };
  }
  if (claim === undefined) {
    return { state: "blank", message: "Keelson is not installed on the host. Run pulumi up." };
  }
  if (claim !== claimOf(deployment, node)) {
    const message = "the host is another node, or another stack's. Check --stack and its address.";
    return { state: "foreign", message };
  }
  return inspection;
}

function parseInspection(output: string): Inspection {
  const { json: details } = reportOf(output);
  return {
    facts: parseFacts(features, output, new Date()),
    restarts: details<Restart[]>("restarts").flat(),
    backupsSince: details<number>("backups-since").map((seconds) => new Date(seconds * 1000))[0],
    member: details<MemberDetails>("member")[0],
    apiNodes: details<ApiNode[]>("api-nodes")[0],
    failingPods: details<FailingPod[]>("api-pods")[0],
  };
}
