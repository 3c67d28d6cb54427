import type * as pulumi from "@pulumi/pulumi";
import type { Feature, Wiring } from "../../engine/feature.ts";
import { FeatureComponent } from "../../engine/feature-component.ts";
import { declareStoredValue } from "../../engine/pulumi/stored-value.ts";
import type { Pause } from "../../engine/rollout/plan.ts";
import { chain } from "../../engine/rollout/rollout.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import type { Facts } from "../../engine/survey/facts.ts";
import type { NodeSet, StepType } from "../../engine/unit/command-types.ts";
import { controlPlaneNodes, workerNodes } from "../../spec/index.ts";
import {
  checkEditsWhileHibernated,
  mayBeAsleep,
  refuseRemovalWhileHibernating,
  settingsText,
} from "./check.ts";

declare module "../../engine/survey/facts.ts" {
  interface Facts {
    /** Stopping from the first step of a hibernation until the last. */
    readonly sleep: "awake" | "stopping" | "asleep";
  }
}

const hasStopped = ({ sleep }: Facts): boolean => sleep === "asleep";
const pause: Pause = { notice: "The cluster hibernates; nothing in it changes.", hasStopped };

/** These steps also run on a cluster that hibernates, for a host that was away or that somebody woke. */
function stopping(name: string, nodes: NodeSet, part: string, text: string): StepType {
  return {
    name,
    nodes,
    phase: "own",
    command: () => ({
      script: "hibernation/sleep.sh",
      words: [part],
      runsWhilePaused: true,
      reason: (facts, { isPaused }) =>
        isPaused && hasStopped(facts) ? undefined : { code: "request", text },
    }),
  };
}

/** Stops the cluster from the top down. Waking needs nothing: what is down starts. */
export const hibernation: Feature = {
  name: "hibernation",
  survey: ["operations/hibernation/survey.sh"],
  isOn: ({ hibernated }) => hibernated,
  scripts: { folder: import.meta.dirname, nodes: "all" },
  stage: "last",
  steps: [
    {
      name: "sleep-workloads",
      nodes: "first-control-plane",
      phase: "own",
      command: (spec) => ({
        script: "hibernation/stop-workloads.sh",
        words: [String(spec.hibernation.timeoutSeconds)],
        reason: () => ({ code: "request", text: "workloads and add-ons stop" }),
      }),
    },
    stopping("sleep-controllers", "control-plane", "controllers", "the controllers stop"),
    stopping("sleep-api", "control-plane", "api", "the API server stops"),
    stopping("sleep", "all", "all", "the node stops"),
  ],
  // The controllers go before the workers, so that no worker is marked NotReady. etcd goes last.
  order: (rollout) => {
    const nodes = controlPlaneNodes(rollout.spec);
    chain(
      rollout,
      [],
      [
        unitIds(nodes.slice(0, 1), "sleep-workloads"),
        unitIds(nodes, "sleep-controllers"),
        unitIds(workerNodes(rollout.spec), "sleep"),
        unitIds(nodes, "sleep-api"),
        unitIds(nodes, "sleep"),
      ],
    );
  },
  declare: (wiring) => {
    const record = declareRecord(wiring);
    const after = wiring.after.then((all) => [...all, record]);
    return new FeatureComponent(hibernation, { ...wiring, after });
  },

  facts: ({ values }) => {
    // Hosts store "drowsy" while they stop.
    if (values("sleep").includes("drowsy")) return { sleep: "stopping" };
    return { sleep: values("sleep").includes("asleep") ? "asleep" : "awake" };
  },
  check: refuseRemovalWhileHibernating,
  events: [
    {
      kind: "hibernate",
      text: "**The cluster hibernates.** Every workload and node stops",
      gravity: "stops-the-cluster",
      isShownBy: ({ name, runs, hasNewWords }) => name === "sleep" && runs && hasNewWords,
    },
    {
      kind: "wake",
      text: "The cluster wakes",
      gravity: "routine",
      isShownBy: ({ name, op, nodeJoinsOrLeaves }) =>
        name === "sleep" && op === "delete" && !nodeJoinsOrLeaves,
    },
  ],
};

/**
 * Hosts that are off cannot say that the cluster hibernates, so the state notes the settings with which
 * it stopped. That note leaves the state at the end of the run that wakes the cluster.
 */
function declareRecord({ name, spec, hosts, after }: Wiring): pulumi.Resource {
  const isRead = hosts.survey.then(({ facts }) => mayBeAsleep(spec, facts));
  const now = settingsText(hosts.digests);
  const { resource, text } = declareStoredValue(
    `${name}/sleep`,
    { isRead, value: now, initial: "", writtenAfter: after, isSecret: true },
    hosts,
  );
  hosts.addReview(
    Promise.all([isRead, text]).then(([reads, stored]) =>
      reads && stored ? { pause, refusals: checkEditsWhileHibernated(stored, now) } : {},
    ),
  );
  return resource;
}
