// Takes a snapshot's keys into the state of a new stack, and reads them back ever after.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { refusalOf } from "../../engine/pulumi/refusal.ts";
import type { Visit } from "../../engine/survey/survey.ts";
import { type Problem, type Spec, SpecError } from "../../spec/index.ts";
import { addressesInUse } from "./living-cluster.ts";
import { readKeys } from "./read-keys.ts";
import type { Items } from "./sealing.ts";
import { compareRotation } from "./snapshot-stages.ts";

interface AdoptionArgs {
  readonly spec: Spec;
  /** The items that the state keeps. One that nobody asks for any more, such as a retired key, leaves it. */
  readonly wanted: readonly string[];
  /** By their paths in the stack file. */
  readonly settings: Items;
  readonly visits: ReadonlyMap<string, Visit>;
}

export interface Adoption {
  /** An item that the snapshot lacked is empty. */
  readonly items: Items;
  /**
   * The identities of the snapshot's stack and of those that it came from, with spaces between them.
   * It depends on every item, so that a destroy drops them only after the hosts' teardown.
   */
  readonly identities: pulumi.Output<string>;
}

interface Reading {
  readonly items?: Items;
  readonly problems?: Problem[];
  readonly warnings?: Problem[];
}

/**
 * A Stash keeps its first input, so the items' Stashes are not declared after a refusal. A run cannot ask
 * whether they exist, so the Stash `recovered` records that. A run with items writes it, and any other reads it.
 */
export async function adopt(
  name: string,
  args: AdoptionArgs,
  parent: pulumi.Resource,
): Promise<Adoption> {
  const { items = {}, problems = [], warnings = [] } = await read(args);
  const kept = { parent, ignoreChanges: ["input"] };
  let record: pulumi.Stash | undefined;
  if (problems.length > 0) {
    record = new pulumi.Stash(`${name}/recovered`, { input: "" }, kept);
    if (!(await awaitOutput(record.input))) throw refusalOf(problems);
  } else if (warnings.length > 0) {
    await pulumi.log.warn(new SpecError(warnings).message, parent);
  }

  const stashes = args.wanted.map((item) => {
    const input = pulumi.secret(items[item] ?? "");
    return [item, new pulumi.Stash(`${name}/recovered/${item}`, { input }, kept)] as const;
  });
  const identities = new pulumi.Stash(
    `${name}/recovered/identities`,
    { input: items.identities ?? "" },
    { ...kept, dependsOn: stashes.map(([, stash]) => stash) },
  );
  record ??= new pulumi.Stash(
    `${name}/recovered`,
    { input: "complete" },
    { parent, dependsOn: identities },
  );
  const stored = stashes.map(
    async ([item, { output }]) => [item, (await awaitOutput(output)) ?? ""] as const,
  );
  return {
    items: Object.fromEntries(await Promise.all(stored)),
    identities: pulumi.all([identities.output, record.input]).apply(([text]) => String(text)),
  };
}

async function read({ spec, settings, visits }: AdoptionArgs): Promise<Reading> {
  if (spec.restore === undefined) return {};
  const hostProblems = [...visits].flatMap(([node, visit]) => checkHostIsBlank(node, visit));
  if (hostProblems.length > 0) return { problems: hostProblems };
  const inUse = await addressesInUse(spec);
  if (inUse.length > 0) return { problems: inUse };
  const opened = await readKeys(spec.restore, spec.backup);
  if (!("items" in opened)) return { problems: [opened] };

  const { items } = opened;
  const { problems, warnings } = compareRotation(spec, items.rotation ?? "");
  const [source = ""] = items.identities?.split(" ") ?? [];
  const message = `this stack takes over the keys of the cluster ${source}.`;
  return {
    items,
    problems: [
      ...problems,
      ...changedSettings(JSON.parse(items.settings ?? "{}") as Items, settings),
    ],
    warnings: [{ path: "restore", message }, ...warnings],
  };
}

/** No key is kept until every host is known to be blank. */
function checkHostIsBlank(node: string, visit: Visit): Problem[] {
  if (visit.facts === undefined) return pulumi.runtime.isDryRun() ? [] : [visit.problem];
  const [owner] = visit.facts.claim?.split("/") ?? [];
  const message = `the host belongs to a cluster (${owner ?? ""}), and a new stack restores only onto blank hosts. Select that cluster's stack, or reinstall the host.`;
  return owner === undefined ? [] : [{ path: `nodes.${node}`, message }];
}

function changedSettings(sealed: Items, settings: Items): Problem[] {
  return Object.entries(settings).flatMap(([path, value]) => {
    const was = sealed[path] ?? value;
    const message = `cannot change from ${was || "unset"}, as in the snapshot's cluster, to ${value || "unset"}. Set it back.`;
    return was === value ? [] : [{ path, message }];
  });
}
