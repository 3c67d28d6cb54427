import { Provider, rbac } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { DirectAccess } from "../cluster/api-request.ts";
import { awaitOutput } from "../engine/pulumi/internals.ts";
import { clusterRoleBinding } from "../workload/rbac.ts";
import { connect } from "./drift/connect.ts";
import { declareObjectRepairs, type ObjectRepairs } from "./drift/index.ts";
import { readState } from "./drift/read-state.ts";
import type { ObjectRepairsArgs } from "./drift/survey-cluster.ts";
import { ignoreChangesWhileHibernated } from "./hibernation.ts";
import { ObjectKeeper } from "./keeping/index.ts";

export interface ApiAccessArgs {
  /** The cluster's lasting identity. */
  readonly identity: pulumi.Output<string>;
  readonly kubeconfig: pulumi.Output<string>;
  /** What must be healthy before the API is used. */
  readonly after: Promise<pulumi.Resource[]>;
  /** Given while the stack file says `hibernated`. */
  readonly isAsleep?: Promise<boolean>;
  /** @internal With a plan, the objects of a `Cluster` are surveyed and repaired. */
  readonly plan?: ObjectRepairsArgs["plan"];
  /** @internal */
  readonly restoreRequest?: ObjectRepairsArgs["restoreRequest"];
  readonly subjects: { readonly adminGroup: string; readonly kubeletClient: string };
}

/** The Kubernetes provider, and the bindings without which admins and `kubectl logs` are refused. */
export class ApiAccess extends pulumi.ComponentResource {
  /** The options for every component that makes API objects. */
  readonly objectOptions: pulumi.ComponentResourceOptions;
  readonly adminBinding: pulumi.Resource;
  readonly #repairs: ObjectRepairs | undefined;
  readonly #keeper: ObjectKeeper | undefined;
  /** @internal */
  readonly direct: DirectAccess;

  constructor(name: string, args: ApiAccessArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:ApiAccess", name, {}, opts);
    const { identity, kubeconfig, after, isAsleep, plan, restoreRequest, subjects } = args;
    const whileHibernated = isAsleep ? [ignoreChangesWhileHibernated(isAsleep)] : [];

    // Objects are `deletedWith` this Stash, which is never replaced, so that destroy needs no API.
    const deletedWith = new pulumi.Stash(`${name}/objects`, { input: "anchor" }, { parent: this });
    const provider = new Provider(
      name,
      {
        kubeconfig,
        // Otherwise a new server address or CA would replace every object.
        clusterIdentifier: identity,
        upsertExistingObjects: true,
        enableConfigMapMutable: true,
        // Otherwise a new certificate would delete its Secret before making the next.
        enableSecretMutable: true,
      },
      // Waiting through the kubeconfig would make it unknown in previews, and hide add-on diffs.
      { parent: this, dependsOn: after, transforms: whileHibernated },
    );
    const transforms = [...whileHibernated];
    const transformations: pulumi.ResourceTransformation[] = [];
    if (plan) {
      const objects: pulumi.Resource[] = [];
      transformations.push(({ type, resource }) => {
        if (type.startsWith("kubernetes:")) objects.push(resource);
        return undefined;
      });
      const run = { kubeconfig, plan, restoreRequest, provider, objects };
      this.#repairs = declareObjectRepairs(name, run, this);
      const { isRestoreOpen } = this.#repairs;
      const place = { parent: this, provider, deletedWith };
      this.#keeper = new ObjectKeeper(name, { ...run, isRestoreOpen }, place);
      // The keeper goes first, since a repair must send the annotations that the keeper adds.
      transforms.unshift(this.#keeper.transform);
      transforms.push(this.#repairs.transform);
    }
    this.objectOptions = { providers: [provider], deletedWith, transforms, transformations };
    const connectIfKnown: DirectAccess["connect"] = async () => {
      const text = await awaitOutput(kubeconfig);
      return text === undefined ? undefined : connect(text);
    };
    this.direct = { provider, connect: connectIfKnown, readState };

    const bind = (key: string, role: string, kind: string, subject: string): pulumi.Resource =>
      new rbac.v1.ClusterRoleBinding(
        `${name}-${key}`,
        clusterRoleBinding(key, role, kind, subject),
        { parent: this, provider, deletedWith, transforms, transformations },
      );
    this.adminBinding = bind("cluster-admins", "cluster-admin", "Group", subjects.adminGroup);
    bind("kubelet-client", "system:kubelet-api-admin", "User", subjects.kubeletClient);
    this.registerOutputs();
  }

  /** @internal Adds the step that follows all objects, which after a restore deletes those that are no longer declared. */
  withLastStep(objects: Promise<pulumi.Resource[]>): Promise<pulumi.Resource[]> {
    const step = this.#repairs?.declareLastStep(objects);
    return objects.then((all) => (step ? [...all, step] : all));
  }

  /** @internal Exists only if `plan` was given. */
  get keeper(): ObjectKeeper {
    if (!this.#keeper) throw new Error("Objects are kept only with a plan.");
    return this.#keeper;
  }
}
