import { setImmediate } from "node:timers/promises";
import { NoAnswer } from "../../components/api/drift/client.ts";
import { describeDrift, describeUnknown } from "../../components/api/drift/describe.ts";
import { surveyObjects } from "../../components/api/drift/survey.ts";
import type { Answer, Request, Send } from "../../components/cluster/api-request.ts";
import { shellWord } from "../../components/engine/unit/file-set.ts";
import { controlPlaneNodes, type NodeSpec } from "../../components/spec/index.ts";
import { runScript, withBaseScript } from "../hosts/run-script.ts";
import type { Deployment } from "../pulumi/run.ts";
import type { Observation } from "./observation.ts";
import type { Finding, Status } from "./status.ts";

export interface ObjectSurvey {
  readonly drift: Status["driftedObjects"];
  readonly findings: readonly Finding[];
}

/** Compares the API's objects with the state's, through a host on which the API answers. */
export async function checkObjects(seen: Observation, stack: Deployment): Promise<ObjectSurvey> {
  const node = controlPlaneNodes(seen.spec).find(({ name }) => seen.hosts.get(name)?.apiNodes);
  if (!node) return { drift: null, findings: [] };
  if (stack.objects.length === 0) return { drift: [], findings: [] };

  const found = await surveyObjects(stack.objects, sendThrough(node, stack));
  const drift = found.flatMap(({ drift }) => drift ?? []);
  const messages = [
    ...drift.map((each) => `${describeDrift(each)}. Run pulumi up to repair it.`),
    ...describeUnknown(found).map(
      (text) => `the ${text}. Repair what is named here, and look again.`,
    ),
  ];
  return {
    drift: found.every(({ unknown }) => unknown !== undefined)
      ? null
      : drift.map(({ kind, name, change, fields }) => ({ kind, name, change, fields })),
    findings: messages.map((message) => ({ topic: "objects", message })),
  };
}

/** Requests that are made together share one SSH connection. */
function sendThrough(node: NodeSpec, stack: Deployment): Send {
  let batch: { requests: Request[]; lines: Promise<string[]> } | undefined;
  const visit = async (requests: Request[]): Promise<string[]> => {
    await setImmediate();
    batch = undefined;
    const calls = requests.map(({ method, path, contentType = "", body = "" }) =>
      ["relay", method, path, contentType, body].map(shellWord).join(" "),
    );
    const script = withBaseScript("../cli/status/relay.sh");
    const { output } = await runScript(node, stack, `${script}${calls.join("\n")}\n`);
    // A login may print lines of its own before the script's.
    return output?.split("\n").slice(-requests.length - 1, -1) ?? [];
  };

  return async (request): Promise<Answer> => {
    const requests = batch?.requests ?? [];
    const index = requests.push(request) - 1;
    batch ??= { requests, lines: visit(requests) };
    const text = Buffer.from((await batch.lines)[index] ?? "", "base64").toString();
    const status = Number(text.slice(-3));
    if (!status) throw new NoAnswer(`the API did not answer on ${node.name}`);
    return { status, text: text.slice(0, -3) };
  };
}
