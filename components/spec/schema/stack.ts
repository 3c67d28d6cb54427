import { supportedMinors } from "../versions.ts";
import { addons, addonSecrets } from "./addons.ts";
import { backup } from "./backup.ts";
import { bootstrapTokens } from "./bootstrap.ts";
import { cloud } from "./cloud.ts";
import { deletionFields } from "./deletion.ts";
import { dns } from "./dns.ts";
import { mapOf, matching, onOrOff, section } from "./fields.ts";
import { hibernation } from "./hibernation.ts";
import { audit } from "./identity-audit.ts";
import { authentication, authorization, podSecurity } from "./identity.ts";
import { images } from "./images.ts";
import { maintenance } from "./maintenance.ts";
import { metrics } from "./metrics.ts";
import { api, network } from "./network.ts";
import { nodes } from "./nodes.ts";
import { containerd, kubelet, kubeProxy } from "./overrides.ts";
import { objectNames } from "./object-names.ts";
import { pki } from "./pki.ts";
import { proxy } from "./proxy.ts";
import { restore } from "./restore.ts";
import { rollout } from "./rollout.ts";
import { rotation } from "./rotation.ts";
import { kubernetesVersion, mirrors, versions } from "./sources.ts";
import { ssh } from "./ssh.ts";
import { apiServer, controllerManager, etcd, scheduler } from "./static-pods.ts";
import { metricsServer, vpa } from "./vpa.ts";

const gateName = matching(
  /^[A-Z][A-Za-z\d]*$/,
  "the name of a feature gate",
  "Spell it as Kubernetes does, as in InPlacePodVerticalScaling.",
);

/** Every key of the `keelson` namespace. Types, defaults and the reference all come from here. */
export const stackSchema = section({
  kubernetesVersion: kubernetesVersion.describe(
    `A full version in quotes, of Kubernetes ${supportedMinors}. It may end in \`-alpha.N\`, \`-beta.N\` or \`-rc.N\`.`,
  ),
  ssh: ssh.prefault({}).describe("How to log in to the nodes."),
  nodes: nodes.describe(
    "The machines, by Node name: a lower-case DNS name of at most 63 characters.",
  ),
  ...deletionFields,
  rollout: rollout.prefault({}).describe("How a change moves through the nodes."),
  maintenance: maintenance.prefault({}).describe("Work on the hosts that you ask for."),
  hibernated: onOrOff
    .prefault(false)
    .describe("Whether the cluster is stopped, so that its machines can be powered off."),
  hibernation: hibernation.prefault({}).describe("How the cluster stops and wakes."),
  backup: backup.prefault({}).describe("Snapshots of etcd."),
  restore: restore
    .optional()
    .describe("A request to put etcd back to a snapshot, given as either `snapshot` or `file`."),
  api: api.prefault({}).describe("How clients reach the Kubernetes API."),
  network: network.prefault({}).describe("The addresses of pods and Services."),
  cloud: cloud.prefault({}).describe("The cloud that the machines run in."),
  authentication: authentication
    .prefault({})
    .describe("Who API servers recognise, besides certificates and service accounts."),
  authorization: authorization
    .prefault({})
    .describe("Who decides on a request, besides the Node authorizer and RBAC."),
  audit: audit.prefault({}).describe("What API servers write to the audit log."),
  podSecurity: podSecurity
    .prefault({})
    .describe("The Pod Security standards of namespaces that have no labels of their own."),
  apiServer: apiServer.prefault({}).describe("The kube-apiserver pods."),
  controllerManager: controllerManager.prefault({}).describe("The kube-controller-manager pods."),
  scheduler: scheduler.prefault({}).describe("The kube-scheduler pods."),
  etcd: etcd.prefault({}).describe("The etcd pods."),
  featureGates: mapOf(gateName, onOrOff)
    .prefault({})
    .describe("Feature gates for every Kubernetes component."),
  kubelet: kubelet.prefault({}).describe("Settings for every kubelet."),
  containerd: containerd.prefault({}).describe("Settings for the container runtime."),
  kubeProxy: kubeProxy.prefault({}).describe("Settings for kube-proxy."),
  dns: dns.prefault({}).describe("Cluster DNS."),
  metricsServer: metricsServer
    .prefault({})
    .describe("The metrics API, for `kubectl top` and autoscalers."),
  metrics: metrics.prefault({}).describe("Control-plane and etcd metrics for Prometheus."),
  vpa: vpa.prefault({}).describe("The Vertical Pod Autoscaler."),
  addons: addons.prefault({}).describe("Manifests and Helm charts, by name."),
  addonSecrets: addonSecrets
    .prefault({})
    .describe("The secret parts of add-ons, by the add-on's name."),
  deleteObjects: objectNames
    .prefault([])
    .describe(
      "Objects that add-ons left behind, to be deleted with all their data: `KIND/NAME` or `KIND/NAMESPACE/NAME`.",
    ),
  pki: pki.prefault({}).describe("Authorities, users and certificates."),
  rotation: rotation
    .prefault({})
    .describe(
      "Replacing a CA or a key, one stage for each `up`: `trust` accepts the new generation beside the old, `switch` starts to use it, and `retire` deletes the old. An entry that is left out means `{ generation: 1, stage: retire }`; one that is written needs both keys.",
    ),
  bootstrapTokens: bootstrapTokens
    .prefault({})
    .describe("Tokens with which machines join by themselves, by name."),
  versions: versions.prefault({}).describe("The versions of everything but Kubernetes."),
  images: images.prefault({}).describe("Where images come from, and the logins for that."),
  mirrors: mirrors.prefault({}).describe("Where hosts download from, if not the official sources."),
  proxy: proxy.optional().describe("The HTTP proxy through which hosts reach those sources."),
});
