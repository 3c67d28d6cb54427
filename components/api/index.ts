import { Provider, rbac } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type DirectAccess, directAccess } from "./direct.ts";
import { declareObjectRepairs, type ObjectRepairs, type ObjectRepairsArgs } from "./drift/index.ts";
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
  /** @internal With it, the objects of a `Cluster` are surveyed and repaired. */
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
    const inSleep = isAsleep ? [ignoreChangesWhileHibernated(isAsleep)] : [];

    // Objects go with this never-replaced anchor, so that destroy needs no API.
    const deletedWith = new pulumi.Stash(`${name}/objects`, { input: "anchor" }, { parent: this });
    const provider = new Provider(
      name,
      {
        kubeconfig,
        // Without it, a new server address or CA would replace every object.
        clusterIdentifier: identity,
        upsertExistingObjects: true,
        enableConfigMapMutable: true,
        // Without it, a new certificate would delete its Secret before making the next.
        enableSecretMutable: true,
      },
      // Waiting through the kubeconfig would make it unknown in previews, and hide add-on diffs.
      { parent: this, dependsOn: after, transforms: inSleep },
    );
    this.#repairs =
      plan && declareObjectRepairs(name, { kubeconfig, plan, restoreRequest, provider }, this);
    const repairs = this.#repairs ? [this.#repairs.transform] : [];
    const stateArgs = plan &&
      this.#repairs && { kubeconfig, plan, isRestoreOpen: this.#repairs.isRestoreOpen };
    const keeper =
      stateArgs && new ObjectKeeper(name, stateArgs, { parent: this, provider, deletedWith });
    this.#keeper = keeper;
    // A repair must send the annotations that the keeper adds.
    const transforms = [...(keeper ? [keeper.transform] : []), ...inSleep, ...repairs];
    const transformations = [keeper, this.#repairs].flatMap((each) => each?.transformation ?? []);
    this.objectOptions = { providers: [provider], deletedWith, transforms, transformations };
    this.direct = directAccess(provider, kubeconfig);

    const apiGroup = "rbac.authorization.k8s.io";
    const bind = (key: string, role: string, kind: string, subject: string): pulumi.Resource =>
      new rbac.v1.ClusterRoleBinding(
        `${name}-${key}`,
        {
          metadata: { name: `keelson:${key}` },
          roleRef: { apiGroup, kind: "ClusterRole", name: role },
          subjects: [{ apiGroup, kind, name: subject }],
        },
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

  /** @internal It needs `plan`. */
  get keeper(): ObjectKeeper {
    if (!this.#keeper) throw new Error("Objects are kept only with a plan.");
    return this.#keeper;
  }
}
