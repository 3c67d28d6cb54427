import { addons } from "../components/cluster-services/addons/feature.ts";
import { bootstrap } from "../components/cluster-services/bootstrap/feature.ts";
import { dns } from "../components/cluster-services/dns/feature.ts";
import { kubeProxy } from "../components/cluster-services/kube-proxy/feature.ts";
import { metricsServer } from "../components/cluster-services/metrics-server/feature.ts";
import { metrics } from "../components/cluster-services/metrics/feature.ts";
import { vpa, vpaCrdRemoval } from "../components/cluster-services/vpa/feature.ts";
import { sharedScripts } from "../components/cluster/feature.ts";
import type { Features } from "../components/engine/feature.ts";
import { blockedPorts } from "../components/node-services/blocked-ports/feature.ts";
import { controlPlane } from "../components/node-services/control-plane/feature.ts";
import { etcd } from "../components/node-services/etcd/feature.ts";
import { floatingAddress } from "../components/node-services/floating-address/feature.ts";
import { node } from "../components/node-services/node/feature.ts";
import { runtimeClasses } from "../components/node-services/node/runtime/runtime-classes.ts";
import { podNetwork } from "../components/node-services/pod-network/feature.ts";
import { backups } from "../components/operations/backup/feature.ts";
import { hibernation } from "../components/operations/hibernation/feature.ts";
import { nodeRemoval } from "../components/operations/node-removal/feature.ts";
import { reboots } from "../components/operations/reboot/feature.ts";
import { renewal } from "../components/operations/renewal/feature.ts";
import { podRestarts } from "../components/operations/restart/feature.ts";
import { restore, snapshotKeys } from "../components/operations/restore/feature.ts";
import { revocation } from "../components/operations/revocation/feature.ts";
import { rotation } from "../components/operations/rotation/feature.ts";
import { upgrade } from "../components/operations/upgrade/feature.ts";
import { certificates } from "../components/pki/feature.ts";
import { trials } from "../components/workload/feature.ts";

/** All that Keelson does. Within one phase of the roll, an earlier feature goes first. */
// prettier-ignore
export const features: Features = [
  // Keys
  certificates, revocation, snapshotKeys,
  // Node services
  sharedScripts, node, etcd, controlPlane, floatingAddress, podNetwork, blockedPorts,
  // Cluster services
  kubeProxy, dns, metricsServer, vpa, vpaCrdRemoval, metrics, runtimeClasses, trials, bootstrap, addons,
  // Operations
  upgrade, nodeRemoval, backups, restore, reboots, renewal, rotation, podRestarts, hibernation,
];
