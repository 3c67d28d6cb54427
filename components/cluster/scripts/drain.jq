# What drain.sh reads from a Node or from its pods.

# Tells Keelson's cordon from an operator's.
def mark: "keelson.io/cordoned";

def readiness: first(.status.conditions[]? | select(.type == "Ready").status) // "Unknown";

def kubelet_state: "\(readiness) \(.status.nodeInfo.bootID) Kubernetes \(.status.nodeInfo.kubeletVersion)";

# Each patch names the version that it was made for, so another writer makes it fail, not lose.
def patch($note; $unschedulable):
  { metadata: { resourceVersion: .metadata.resourceVersion, annotations: { (mark): $note } },
    spec: { unschedulable: $unschedulable } } | tojson;

def cordon: select(.spec.unschedulable | not) | patch("true"; true);

def uncordon: select(.metadata.annotations[mark]) | patch(null; null);

# A controller manager adds this taint to a cordoned node, once it leads and has read the cluster.
def controllers_noticed:
  readiness == "Unknown" or any(.spec.taints[]?; .key == "node.kubernetes.io/unschedulable");

def controller: first(.ownerReferences[]? | select(.controller).kind) // null;

def movable:
  .items[] | select(.status.phase != "Succeeded" and .status.phase != "Failed") | .metadata
  | select(controller != "DaemonSet" and .annotations["kubernetes.io/config.mirror"] == null);

def line: "\(.uid) \(.namespace) \(.name) \(.deletionTimestamp != null)";

def all_pods: movable | line;

# Nothing would make a pod without a controller again, so it stays on a node that stays.
def controlled_pods: movable | select(controller != null) | line;

# An evicted DNS pod goes on answering for a while after it has left its Service.
def is_leaving_dns:
  readiness != "True"
  and (.metadata | .deletionTimestamp != null and .namespace == "kube-system" and .labels["k8s-app"] == "kube-dns");

# A kubelet's restart stops no container, so it need not wait for such a pod to end.
def pods_before_kubelet_upgrade: del(.items[] | select(is_leaving_dns)) | controlled_pods;
