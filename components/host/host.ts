import type { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec, Spec } from "../spec/index.ts";
import { renderBundle, renderUnit, type UnitDefinition, type UnitName } from "./bundle.ts";
import type { Delivery } from "./changes.ts";
import {
  credentialsBundle,
  digestOf,
  fingerprintOf,
  type HostCredentials,
  validFrom,
} from "./credentials.ts";
import type { Facts } from "./facts.ts";
import { installerFor } from "./installer.ts";
import { type Connection, declareMachine, type Machine, type MachineArgs } from "./machine.ts";
import { nodeSettings } from "./node-settings.ts";
import { type StepName, type UnitId, unitId } from "./order.ts";
import { paths } from "./paths.ts";
import type { Plan } from "./plan.ts";
import { awaitOutput } from "./pulumi-internals.ts";
import { repairReason, restagingReason } from "./repair.ts";
import { rotationSettings } from "./rotation.ts";
import { asRoot } from "./scripts.ts";
import { sendInstaller } from "./send-installer.ts";
import { declareSurveyedCommand, type Occasion, type Reason } from "./surveyed-command.ts";

export interface HostArgs extends MachineArgs {
  readonly credentials: HostCredentials;
  /** What must be done before its scripts change. */
  readonly beforeScripts: Promise<pulumi.Resource[]>;
}

export interface UnitOptions {
  readonly parent: pulumi.Resource;
  readonly dependsOn: Promise<pulumi.Resource[]>;
}

export interface Step extends Occasion {
  readonly name: StepName;
  /** A script's path below `components/`, and its arguments after the claim. */
  readonly script: string;
  readonly words: pulumi.Input<pulumi.Input<string>[]>;
  /** With this, it also waits for the host's credentials to be staged. */
  readonly stdin?: pulumi.Input<string>;
  readonly dialling?: Pick<Connection, "dialErrorLimit" | "perDialTimeout">;
}

/** One node's host: its scripts and credentials, and the way to declare commands on it. */
export class Host {
  readonly node: NodeSpec;
  readonly machine: Machine;
  readonly scripts: pulumi.Resource;
  readonly #name: string;
  readonly #spec: Spec;
  readonly #plan: Promise<Plan>;
  readonly #credentials: HostCredentials;
  readonly #digests = new Map<UnitName, string>();

  readonly #stagedCredentials: pulumi.Resource;

  constructor(name: string, args: HostArgs, parent: pulumi.Resource) {
    const { spec, node, plan, credentials } = args;
    this.node = node;
    this.machine = declareMachine(name, args, parent);
    this.#name = name;
    this.#spec = spec;
    this.#plan = plan;
    this.#credentials = credentials;

    this.scripts = this.#declareScripts({ parent, dependsOn: args.beforeScripts });
    const reason: Reason = async (facts) => {
      const known = await Promise.all(
        Object.values(credentials).map(fingerprintOf).map(awaitOutput),
      );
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

  /** Names the folder in which a Unit's credentials are staged, if it has any. */
  fingerprintOf(unit: UnitName): pulumi.Output<string> | undefined {
    const credentials = this.#credentials[unit];
    return credentials && fingerprintOf(credentials);
  }

  /** What its Units carry. Credentials are signed only once the plan exists. */
  deliveries({ units }: Facts): Promise<[UnitId, Delivery]>[] {
    return [...this.#digests].map(async ([unit, digest]): Promise<[UnitId, Delivery]> => {
      const applied = units.get(unit);
      const wanted = applied && this.fingerprintOf(unit);
      const hasNewCredentials =
        wanted !== undefined && (await awaitOutput(wanted)) !== applied?.fingerprint;
      return [unitId(this.node, unit), { digest, hasNewCredentials }];
    });
  }

  declareUnit(definition: UnitDefinition, { parent, dependsOn }: UnitOptions): pulumi.Resource {
    const { name } = definition;
    const fingerprint = this.fingerprintOf(name);
    const settings = { ...definition.settings, ...(fingerprint && rotationSettings(this.#spec)) };
    const stdin = renderUnit({ ...definition, settings });
    const digest = digestOf(stdin);
    this.#digests.set(name, digest);
    const delivery = fingerprint ? this.#stagedCredentials : this.scripts;
    const reason: Reason = async (facts, { duties }) =>
      duties.get(unitId(this.node, name)) ??
      repairReason(facts, name, {
        digest,
        fingerprint: fingerprint && (await awaitOutput(fingerprint)),
      });
    return this.#declare(
      { name, reason },
      { create: this.command("host/unit.sh", name, ...(fingerprint ? [fingerprint] : [])), stdin },
      { parent, dependsOn: dependsOn.then((earlier) => [delivery, ...earlier]) },
    );
  }

  declareStep(step: Step, { parent, dependsOn }: UnitOptions): pulumi.Resource {
    const connection = this.machine.connection.apply((usual) => ({ ...usual, ...step.dialling }));
    const create = pulumi.output(step.words).apply((words) => this.command(step.script, ...words));
    const delivery = step.stdin === undefined ? this.scripts : this.#stagedCredentials;
    return this.#declare(
      step,
      { create, connection, stdin: step.stdin },
      { parent, dependsOn: dependsOn.then((earlier) => [delivery, ...earlier]) },
    );
  }

  #declareScripts({ parent, dependsOn }: UnitOptions): pulumi.Resource {
    const { node, machine } = this;
    const installer = installerFor(node);
    const settings = nodeSettings(this.#spec, node);
    const digest = digestOf(renderBundle([...installer.files, ...settings]));
    const sent = this.#plan.then(async ({ facts, isAsleep }) => {
      const isMissing = facts.get(node.name)?.installers.includes(installer.digest) === false;
      if (isMissing && !isAsleep && !pulumi.runtime.isDryRun()) {
        await sendInstaller(node, (await awaitOutput(machine.hostKey)) ?? "");
      }
      return dependsOn;
    });
    const path = `${paths.keelson}/installers/${installer.digest}`;
    return this.#declare(
      { name: "scripts", reason: (facts) => repairReason(facts, "scripts", { digest }) },
      {
        create: machine.claim.apply((claim) => asRoot(node, "bash", path, claim)),
        stdin: renderBundle(settings),
      },
      { parent, dependsOn: sent },
    );
  }

  #declare(
    { name, ...occasion }: Occasion & { name: string },
    inputs: Partial<remote.CommandArgs>,
    options: UnitOptions,
  ): pulumi.Resource {
    return declareSurveyedCommand(
      `${this.#name}/${name}`,
      { ...occasion, node: this.node, plan: this.#plan },
      { connection: this.machine.connection, ...inputs },
      options,
    );
  }
}
