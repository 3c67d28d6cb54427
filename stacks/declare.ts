import * as pulumi from "@pulumi/pulumi";
import type { AddonContent } from "../components/addons/index.ts";
import { ApiAccess, type ApiAccessArgs } from "../components/api/index.ts";
import { backupCredentials } from "../components/backup/index.ts";
import { Bootstrap } from "../components/bootstrap/index.ts";
import { ControlPlane } from "../components/control-plane/index.ts";
import { Etcd } from "../components/etcd/index.ts";
import { FloatingAddress } from "../components/floating-address/index.ts";
import { joinCredentials } from "../components/host/credentials.ts";
import { Hosts } from "../components/host/index.ts";
import type { Origins } from "../components/host/origins.ts";
import type { Digests } from "../components/host/sleep.ts";
import { Nodes, nodeLogins } from "../components/node/index.ts";
import { Pki, subjects } from "../components/pki/index.ts";
import { SnapshotKeys } from "../components/restore/index.ts";
import { Revocation } from "../components/revocation/index.ts";
import type { Spec } from "../components/spec/index.ts";
import { declareOperations } from "./operations.ts";
import { declareServices } from "./services.ts";

export interface ResolvedSettings {
  readonly spec: Spec;
  /** What `readAddons` found for the spec's add-ons. */
  readonly addons: readonly AddonContent[];
  /** With these, edits are refused while the cluster hibernates. */
  readonly digests?: Digests;
  readonly origins?: Origins;
}

export interface ClusterParts {
  readonly outputs: Record<
    "kubeconfig" | "endpoint" | "caCertificate" | "certificateExpiry",
    pulumi.Output<string>
  > &
    Record<
      "userKubeconfigs" | "bootstrapTokens" | "pendingNodes",
      pulumi.Output<Record<string, string>>
    > &
    Pick<Pki, "certificates">;
  readonly workloadAccess: Omit<ApiAccessArgs, "subjects">;
}

/**
 * Wires a cluster's components. The order of its Units is not written here: the survey decides it.
 * `label` names the cluster in kubeconfigs.
 */
export function declareCluster(
  name: string,
  { spec, addons, digests, origins, label }: ResolvedSettings & { label: string },
  parent: pulumi.Resource,
): ClusterParts {
  const child = { parent };

  const approval = Promise.withResolvers<unknown>();
  const recovery = new SnapshotKeys(name, spec, parent);
  const pki = new Pki(name, { spec, approval: approval.promise, recovery }, child);
  const revocation = new Revocation(name, { spec, pki, recovery }, child);
  const logins = nodeLogins(name, spec, parent);
  const bucket = joinCredentials(backupCredentials(name, spec, parent), recovery.credentials);
  const hosts = new Hosts(
    name,
    {
      spec,
      digests,
      origins,
      credentials: (node) =>
        joinCredentials(
          pki.credentialsOf(node),
          revocation.credentialsOf(node),
          logins,
          node.role === "worker" ? {} : bucket,
        ),
      lastingKeys: pki.lastingKeys,
      keysAccepted: pki.accepted,
      stateKeys: pki.stateKeys,
      recovery,
    },
    child,
  );
  approval.resolve(Promise.all([hosts.plan, revocation.hasReadState]));
  revocation.enforceOn(hosts);
  const etcdEndpoints = new Etcd(name, { spec, hosts }, child).endpoints;
  new ControlPlane(name, { spec, hosts, etcdEndpoints }, child);
  const address = spec.api.floatingAddress;
  if (address !== undefined) new FloatingAddress(name, { spec, hosts, address }, child);

  const { forThisRun: server, forUsers } = hosts.apiAddress;
  const kubeconfig = pki.kubeconfig("deployer", { cluster: name, server });
  const access = { identity: hosts.identity, kubeconfig, after: hosts.foundation(), subjects };
  const isAsleep = spec.hibernated ? hosts.plan.then((plan) => plan.isAsleep) : undefined;
  const restoreRequest = spec.restore?.requestedAt;
  const api = new ApiAccess(name, { ...access, isAsleep, plan: hosts.plan, restoreRequest }, child);
  new Nodes(name, { spec, hosts, etcdEndpoints, adminAccess: api.adminBinding }, child);
  const services = declareServices(name, { spec, addons, hosts, pki, api }, parent);

  const inCluster = { ...child, ...api.objectOptions };
  const bootstrap =
    Object.keys(spec.bootstrapTokens).length > 0
      ? new Bootstrap(name, { spec, authority: pki.caCertificate }, inCluster)
      : undefined;
  const objects = services.then(async (all) => {
    await api.keeper.finish(spec.deleteObjects);
    return [...all, revocation, ...(bootstrap ? [bootstrap] : [])];
  });
  const after = api.withLastStep(objects);
  declareOperations(name, { spec, hosts, after, keys: recovery }, parent);

  const target = { cluster: label, server: forUsers };
  const outputs = {
    kubeconfig: pki.kubeconfig("admin", target),
    endpoint: forUsers,
    caCertificate: pki.caCertificate,
    certificateExpiry: hosts.declareExpiry(name, pki.earliestExpiry),
    pendingNodes: pulumi.output(hosts.plan.then(({ pendingNodes }) => pendingNodes)),
    userKubeconfigs: pki.userKubeconfigs(target),
    certificates: pki.certificates,
    bootstrapTokens: bootstrap?.tokens ?? pulumi.secret<Record<string, string>>({}),
  };
  const asAdmin = pki.kubeconfig("admin", { cluster: label, server });
  return { outputs, workloadAccess: { ...access, kubeconfig: asAdmin, after, isAsleep } };
}
