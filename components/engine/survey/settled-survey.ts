import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../../spec/index.ts";
import type { Features } from "../feature.ts";
import { survey, type Visit } from "./survey.ts";

const timeoutMinutes = { preview: 2, up: 20 };

/**
 * Surveys every host, and again if any was still being changed, as after a killed run: that change
 * shows in the other hosts' facts too. A busy host holds its answer back for a while.
 */
export async function surveyUntilSettled(
  nodes: readonly NodeSpec[],
  features: Features,
): Promise<Map<string, Visit>> {
  const minutes = timeoutMinutes[pulumi.runtime.isDryRun() ? "preview" : "up"];
  const deadline = Date.now() + minutes * 60_000;
  for (;;) {
    const visits = await Promise.all(
      nodes.map(async (node) => [node.name, await survey(node, features)] as const),
    );
    const changes = visits.flatMap(([name, { facts }]) =>
      (facts?.busy ?? []).map((unit) => `${unit} on ${name}`),
    );
    if (changes.length === 0) return new Map(visits);
    if (Date.now() > deadline) {
      return new Map(visits.map(([name, visit]) => [name, unlessBusy(name, visit)]));
    }
    await pulumi.log.info(`Waiting for another run's change to ${changes.join(", ")}.`);
  }
}

function unlessBusy(name: string, visit: Visit): Visit {
  const [unit] = visit.facts?.busy ?? [];
  if (unit === undefined) return visit;
  const message = `another run is still changing ${unit}. Wait for it to end; its log is /var/lib/keelson/units/${unit}/log there.`;
  return { problem: { path: `nodes.${name}`, message }, lacksAccess: true };
}
