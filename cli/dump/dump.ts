import type { StackChoice } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { chooseNodes } from "../hosts/choose-nodes.ts";
import { readDeployment, readSettings, specFrom } from "../pulumi/run.ts";
import { runPulumi } from "../pulumi/spawn.ts";
import { findApi } from "./api.ts";
import { fetchCaptures } from "./captures.ts";
import { dumpCluster, type Scope } from "./cluster.ts";
import { Collector } from "./collector.ts";
import { secretsOfSettings, secretsOfSpec } from "./known-secrets.ts";
import type { Output, Summary } from "./output.ts";

export interface DumpOptions extends StackChoice, Scope {
  readonly node?: readonly string[] | undefined;
}

export async function dump(options: DumpOptions, output: Output): Promise<Summary> {
  const takenAt = new Date().toISOString();
  const settings = readSettings(options);
  const spec = specFrom(settings);
  const nodes = chooseNodes(spec.nodes, options.node);
  const deployment = readDeployment(options);
  const isEncrypted = Object.values(settings).some(({ secret }) => secret);
  const listing = isEncrypted ? runPulumi(["config"], options).stdout : "";
  const collector = new Collector(output);
  collector.redactor.addSecrets([...secretsOfSpec(spec), ...secretsOfSettings(settings, listing)]);

  // The API goes first, since its Secrets must be redacted from the hosts' journals too.
  const api = await findApi(spec, deployment, collector);
  const namespaces = api ? await dumpCluster(api, options, collector) : [];
  let done = 0;
  await Promise.all(
    nodes.map(async (node) => {
      const folder = `hosts/${node.name}`;
      const answer = await fetchCaptures(node, deployment, "host", String(options.lines));
      if (typeof answer === "string") collector.addMissing(folder, answer);
      else for (const capture of answer) collector.addCapture(folder, capture);
      collector.note(`Visited ${node.name} (${++done} of ${nodes.length}).`);
    }),
  );

  const { fileCount, missing } = collector;
  if (fileCount === 0) throw new Failure("Nothing could be collected; the reasons are above.");
  const summary = { takenAt, namespaces, fileCount, missing };
  output.end(summary);
  const rest =
    missing.length > 0 ? " The dump is incomplete; its summary says what is missing." : "";
  collector.note(`Collected ${fileCount} files.${rest}`);
  return summary;
}
