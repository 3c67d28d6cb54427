import * as pulumi from "@pulumi/pulumi";
import { ignoreChangesIf } from "./ignore-changes.ts";
import { awaitOutput } from "./internals.ts";

export interface StoredValueArgs {
  /** A run either reads or writes, since Pulumi tells no program what an update replaces. */
  readonly isRead: Promise<boolean>;
  /** What is written. */
  readonly value: pulumi.Input<string>;
  /** What is read if nothing was ever written. */
  readonly initial: pulumi.Input<string>;
  /** A write waits for these, and fails with this promise. */
  readonly writtenAfter: Promise<pulumi.Resource[]>;
  readonly isSecret?: boolean;
}

export interface StoredValue {
  readonly resource: pulumi.Stash;
  /** The stored text, or the new one in a run that writes. Empty where a preview does not know it. */
  readonly text: Promise<string>;
}

/** One text in the state, for the runs in which no host can tell. */
export function declareStoredValue(
  name: string,
  args: StoredValueArgs,
  parent: pulumi.Resource,
): StoredValue {
  const { isRead, value, initial, writtenAfter, isSecret } = args;
  const text = pulumi.output(isRead).apply((reads) => (reads ? initial : value));
  const dependsOn = isRead.then((reads) => (reads ? [] : writtenAfter));
  const resource = new pulumi.Stash(
    name,
    { input: isSecret ? pulumi.secret(text) : text },
    { parent, dependsOn, transforms: [ignoreChangesIf(() => isRead, "input")] },
  );
  return {
    resource,
    text: isRead.then(
      async (reads) =>
        (reads ? await awaitOutput(resource.input) : undefined) ?? (await awaitOutput(text)) ?? "",
    ),
  };
}
