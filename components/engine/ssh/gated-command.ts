import { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../../spec/index.ts";
import { awaitOutput, currentRun } from "../pulumi/internals.ts";
import { CommandGate } from "./command-gate.ts";

/** One for each run: a failed run never frees its slots, and one process may make many runs. */
const gates = new WeakMap<object, CommandGate>();

/**
 * A command that waits for its turn at the gate. It waits in a transform, which the engine calls once
 * its dependencies are done, and which leaves no trace in the state. When a run fails or is cancelled,
 * the SDK breaks off the transforms that still wait. A hook would let their commands run.
 */
export function declareGatedCommand(
  name: string,
  node: NodeSpec,
  args: remote.CommandArgs,
  options: pulumi.CustomResourceOptions,
): pulumi.Resource {
  const inputs = { ...args, addPreviousOutputInEnv: false };
  const gate = pulumi.runtime.isDryRun() ? undefined : gateOfThisRun();
  // Each transform costs a round trip to the engine.
  if (!gate) return new remote.Command(name, inputs, options);
  const waitForTurn: pulumi.ResourceTransform = async ({ props }) => {
    if (props.create !== undefined) {
      const leave = await gate.enter(node);
      void awaitOutput(command.urn).then(leave, leave);
    }
    return undefined;
  };
  const transforms = [...(options.transforms ?? []), waitForTurn];
  const command = new remote.Command(name, inputs, { ...options, transforms });
  return command;
}

function gateOfThisRun(): CommandGate {
  const gate = gates.get(currentRun()) ?? new CommandGate();
  gates.set(currentRun(), gate);
  return gate;
}
