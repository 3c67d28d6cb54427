import { Provider } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ignoreChangesWhileHibernated } from "../components/api/hibernation.ts";
import { awaitOutput } from "../components/engine/pulumi/internals.ts";
import { refusal } from "../components/engine/pulumi/refusal.ts";
import type { CertificateOutput } from "../components/pki/index.ts";
import { type ClusterParts, declareCluster, type ResolvedSettings } from "./declare.ts";
import { declareDeletionProtection } from "./deletion-protection.ts";
import { resolveSettings } from "./settings.ts";
import type { ClusterSettings } from "./settings-type.ts";

/** The keys of a stack file without their prefix, or what was resolved from them. */
export type ClusterArgs = ClusterSettings | ResolvedSettings;

export interface ClusterNode {
  readonly address: pulumi.Input<string>;
  readonly role: "control-plane" | "worker";
}

/** One Kubernetes cluster. */
export class Cluster extends pulumi.ComponentResource<ClusterParts> {
  readonly kubeconfig: pulumi.Output<string>;
  readonly endpoint: pulumi.Output<string>;
  readonly caCertificate: pulumi.Output<string>;
  readonly certificateExpiry: pulumi.Output<string>;
  readonly nodes: Record<string, ClusterNode>;
  /** The workers whose changes wait for a later run, each with the reason. */
  readonly pendingNodes: pulumi.Output<Record<string, string>>;
  readonly userKubeconfigs: pulumi.Output<Record<string, string>>;
  readonly certificates: pulumi.Output<Record<string, CertificateOutput>>;
  readonly bootstrapTokens: pulumi.Output<Record<string, string>>;
  readonly #name: string;
  readonly #parts: Promise<ClusterParts>;
  #provider: Provider | undefined;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const nodes = livingNodesOf(args);
    // Pulumi would store arguments in the state, secrets included.
    super("keelson:index:Cluster", name, {}, opts);
    const stack = pulumi.getStack();
    this.#name = name;
    this.nodes = nodes;
    const declare = async (settings: ResolvedSettings, label: string): Promise<ClusterParts> => {
      const parts = declareCluster(name, { ...settings, label }, this);
      const { after } = parts.workloadAccess;
      await declareDeletionProtection(
        name,
        { isOn: settings.spec.deletionProtection, after },
        this,
      );
      return parts;
    };
    // The URN comes once all of `dependsOn` exists, and the survey must not come sooner.
    this.#parts =
      "spec" in args
        ? declare(args, stack)
        : Promise.all([resolveSettings(args, opts?.dependsOn), awaitOutput(this.urn)]).then(
            ([settings]) => declare(settings, `${stack}-${name}`),
          );

    const outputs = this.#parts.then((parts) => parts.outputs);
    this.kubeconfig = pulumi.output(outputs.then((all) => all.kubeconfig));
    this.endpoint = pulumi.output(outputs.then((all) => all.endpoint));
    this.caCertificate = pulumi.output(outputs.then((all) => all.caCertificate));
    this.certificateExpiry = pulumi.output(outputs.then((all) => all.certificateExpiry));
    this.pendingNodes = pulumi.output(outputs.then((all) => all.pendingNodes));
    this.userKubeconfigs = pulumi.output(outputs.then((all) => all.userKubeconfigs));
    this.certificates = pulumi.output(outputs.then((all) => all.certificates));
    this.bootstrapTokens = pulumi.output(outputs.then((all) => all.bootstrapTokens));
    // Pulumi reads a stack's outputs one by one. Node would warn of each that a refusal has failed before it is read.
    for (const value of Object.values(this)) {
      if (pulumi.Output.isInstance(value)) value.apply(() => undefined);
    }
    // An inline program ends when no call is pending, which must not happen before the children exist.
    this.registerOutputs(this.#parts.then(() => ({})));
  }

  /** For your own objects. They wait for the nodes, DNS and the add-ons. Declared at first use. */
  get provider(): Provider {
    const access = this.#parts.then((parts) => parts.workloadAccess);
    return (this.#provider ??= new Provider(
      `${this.#name}-workloads`,
      {
        kubeconfig: pulumi.output(access.then(({ kubeconfig }) => kubeconfig)),
        // Without it, a new server address or CA would replace every object.
        clusterIdentifier: pulumi.output(access.then(({ identity }) => identity)),
      },
      {
        parent: this,
        dependsOn: access.then<pulumi.Resource[]>(({ after }) => after),
        transforms: [
          ignoreChangesWhileHibernated(access.then(({ isAsleep }) => isAsleep ?? false)),
        ],
      },
    ));
  }

  /** Makes `dependsOn: cluster` wait for the children, which are declared once Outputs are known. */
  protected override async initialize(): Promise<ClusterParts> {
    // The base class calls this before any field exists.
    await Promise.resolve();
    return this.#parts;
  }
}

function livingNodesOf(args: ClusterArgs): Record<string, ClusterNode> {
  if ("spec" in args) {
    return Object.fromEntries(
      args.spec.nodes.map(({ name, address, role }) => [name, { address, role }]),
    );
  }
  const isLater = (value: unknown): boolean =>
    pulumi.Output.isInstance(value) || value instanceof Promise;
  const entries = isLater(args.nodes) ? undefined : Object.entries({ ...args.nodes });
  if (!entries?.every(([, node]) => ![node, node.role, node.lost].some(isLater))) {
    throw refusal(
      "nodes: the map, its entries, role and lost decide which resources exist, so they cannot be Outputs. Write them plainly, as in { address: machine.ip }.",
    );
  }
  const living = entries.filter(([, { lost }]) => !lost);
  return Object.fromEntries(
    living.map(([name, { address, role = "worker" }]) => [name, { address, role }]),
  );
}
