import type { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../spec/index.ts";
import { renderUnit, type UnitDefinition } from "./bundle.ts";
import {
  credentialsBundle,
  digestOf,
  fingerprintOf,
  type HostCredentials,
  validFrom,
} from "./credentials.ts";
import { type Connection, declareMachine, type Machine, type MachineArgs } from "./machine.ts";
import { type StepName, unitId } from "./order.ts";
import { paths } from "./paths.ts";
import type { Plan } from "./plan.ts";
import { repairReason, restagingReason } from "./repair.ts";
import { asRoot, installScript, scriptsBundle } from "./scripts.ts";
import { settle } from "./settle.ts";
import { declareSurveyedCommand, type Reason } from "./surveyed-command.ts";

export interface HostArgs extends MachineArgs {
  readonly credentials: HostCredentials;
}

export interface UnitOptions {
  readonly parent: pulumi.Resource;
  readonly dependsOn: Promise<pulumi.Resource[]>;
}

export interface Step {
  readonly name: StepName;
  /** A script's path below `components/`, and its arguments after the claim. */
  readonly script: string;
  readonly words: readonly string[];
  readonly reason: Reason;
  readonly dialling?: Pick<Connection, "dialErrorLimit" | "perDialTimeout">;
}

/** One node's host: its scripts and credentials, and the way to declare commands on it. */
export class Host {
  readonly node: NodeSpec;
  readonly machine: Machine;
  readonly scripts: pulumi.Resource;
  readonly #name: string;
  readonly #plan: Promise<Plan>;
  readonly #credentials: HostCredentials;

  readonly #stagedCredentials: pulumi.Resource;

  constructor(name: string, args: HostArgs, parent: pulumi.Resource) {
    const { spec, node, plan, credentials } = args;
    this.node = node;
    this.machine = declareMachine(name, args, parent);
    this.#name = name;
    this.#plan = plan;
    this.#credentials = credentials;

    const scripts = scriptsBundle(spec, node);
    this.scripts = this.#declare(
      {
        name: "scripts",
        reason: (facts) => repairReason(facts, "scripts", { digest: digestOf(scripts) }),
      },
      {
        create: this.machine.claim.apply((claim) => asRoot(node, "bash", "-s", claim)),
        stdin: installScript() + scripts,
      },
      { parent, dependsOn: plan.then(() => []) },
    );
    const reason: Reason = async (facts) => {
      const known = await Promise.all(Object.values(credentials).map(fingerprintOf).map(settle));
      return restagingReason(
        facts,
        known.filter((each) => each !== undefined),
      );
    };
    this.#stagedCredentials = this.#declare(
      { name: "credentials", reason },
      {
        create: this.command("host/stage-credentials.sh", validFrom(credentials)),
        stdin: credentialsBundle(credentials),
      },
      { parent, dependsOn: Promise.resolve([this.scripts]) },
    );
  }

  /** The command line for an installed script. Its first argument is the claim. */
  command(script: string, ...words: pulumi.Input<string>[]): pulumi.Output<string> {
    return pulumi
      .all([this.machine.claim, ...words])
      .apply((words) => asRoot(this.node, "bash", `${paths.scripts}/${script}`, ...words));
  }

  declareUnit(definition: UnitDefinition, { parent, dependsOn }: UnitOptions): pulumi.Resource {
    const { name } = definition;
    const credentials = this.#credentials[name];
    const fingerprint = credentials && fingerprintOf(credentials);
    const stdin = renderUnit(definition);
    const delivery = credentials ? this.#stagedCredentials : this.scripts;
    const reason: Reason = async (facts, { duties }) =>
      duties.get(unitId(this.node, name)) ??
      repairReason(facts, name, {
        digest: digestOf(stdin),
        fingerprint: fingerprint && (await settle(fingerprint)),
      });
    return this.#declare(
      { name, reason },
      { create: this.command("host/unit.sh", name, ...(fingerprint ? [fingerprint] : [])), stdin },
      { parent, dependsOn: dependsOn.then((earlier) => [delivery, ...earlier]) },
    );
  }

  declareStep(step: Step, { parent, dependsOn }: UnitOptions): pulumi.Resource {
    const connection = this.machine.connection.apply((usual) => ({ ...usual, ...step.dialling }));
    return this.#declare(
      step,
      { create: this.command(step.script, ...step.words), connection },
      { parent, dependsOn: dependsOn.then((earlier) => [this.scripts, ...earlier]) },
    );
  }

  #declare(
    { name, reason }: { name: string; reason: Reason },
    inputs: Partial<remote.CommandArgs>,
    options: UnitOptions,
  ): pulumi.Resource {
    return declareSurveyedCommand(
      `${this.#name}/${name}`,
      { node: this.node, plan: this.#plan, reason },
      { connection: this.machine.connection, ...inputs },
      options,
    );
  }
}
