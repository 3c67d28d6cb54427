// Hosts that are made in the same program as the cluster.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec, Spec } from "../../spec/index.ts";
import type { Features } from "../feature.ts";
import { surveyUntilSettled } from "./settled-survey.ts";
import type { Visit } from "./survey.ts";

export interface Origin {
  /** What must outlive the node's teardown: its machine, the bastion, the SSH key. */
  readonly resources: readonly pulumi.Resource[];
  /** What a preview does not know yet. The spec holds a stand-in for it. */
  readonly unknown?: "address" | "login" | undefined;
}

/** By node name. */
export type Origins = ReadonlyMap<string, Origin>;

const minutesToBoot = 5;

/** Dials no stand-in, and waits for new machines to boot. */
export async function surveyHosts({
  spec,
  features,
  origins,
  waitsForBoot,
}: {
  spec: Spec;
  features: Features;
  origins: Origins;
  waitsForBoot: boolean;
}): Promise<Map<string, Visit>> {
  const isUnknown = (name: string): boolean => origins.get(name)?.unknown !== undefined;
  const visits = await surveyUntilSettled(
    spec.nodes.filter(({ name }) => !isUnknown(name)),
    features,
  );
  const members = new Set(
    [...visits.values()].flatMap(({ facts }) => [...(facts?.nodes.keys() ?? [])]),
  );

  // The other hosts would report the stand-in as a change of address.
  const moving = [...members].find((name) => origins.get(name)?.unknown === "address");
  for (const { name } of spec.nodes.filter(({ name }) => moving !== undefined || isUnknown(name))) {
    const message = isUnknown(name)
      ? "its address or login is not known before pulumi up. Files show a stand-in for an address."
      : `it cannot be judged without the address of ${moving ?? ""}.`;
    visits.set(name, { problem: { path: `nodes.${name}`, message }, lacksAccess: true });
  }
  if (pulumi.runtime.isDryRun() || !waitsForBoot) return visits;

  const isNew = ({ name }: NodeSpec): boolean =>
    !members.has(name) && (origins.get(name)?.resources.length ?? 0) > 0;
  await awaitBoot(spec.nodes.filter(isNew), features, visits);
  return visits;
}

/** A cloud reports a machine before its sshd runs, and sshd runs before the user has a key or sudo. */
async function awaitBoot(
  nodes: readonly NodeSpec[],
  features: Features,
  visits: Map<string, Visit>,
): Promise<void> {
  const deadline = Date.now() + minutesToBoot * 60_000;
  let announced = "";
  for (;;) {
    const late = nodes.flatMap((node) => {
      const visit = visits.get(node.name);
      return visit && !visit.facts ? [{ node, ...visit }] : [];
    });
    const [first] = late;
    if (first === undefined || Date.now() > deadline) return;
    const names = late.map(({ node }) => node.name).join(", ");
    if (names !== announced) {
      await pulumi.log.info(
        `Waiting up to ${minutesToBoot} minutes for ${names} to boot. So far, ${first.problem.message}`,
      );
    }
    announced = names;
    // sshd shuts out a source that fails to log in more often than every five seconds.
    await sleep(late.every(({ isUnreachable }) => isUnreachable) ? 500 : 6000);
    const again = await surveyUntilSettled(
      late.map(({ node }) => node),
      features,
    );
    for (const [name, visit] of again) visits.set(name, visit);
  }
}
