# What drain.sh reads from a Node or from its pods.

# Tells Keelson's cordon from an operator's.
def mark: "keelson.io/cordoned";

def is_ready: any(.status.conditions[]?; .type == "Ready" and .status == "True");

def kubelet_version: select(is_ready) | .status.nodeInfo.kubeletVersion;

# Each patch names the version that it was made for, so another writer makes it fail, not lose.
def patch($mark; $unschedulable):
  { metadata: { resourceVersion: .metadata.resourceVersion, annotations: { (mark): $mark } },
    spec: { unschedulable: $unschedulable } } | tojson;

def cordon: select(.spec.unschedulable | not) | patch("true"; true);

def uncordon: select(.metadata.annotations[mark]) | patch(null; null);

def controller: first(.ownerReferences[]? | select(.controller).kind) // null;

def movable:
  .items[] | select(.status.phase != "Succeeded" and .status.phase != "Failed") | .metadata
  | select(controller != "DaemonSet" and .annotations["kubernetes.io/config.mirror"] == null);

def line: "\(.namespace) \(.name) \(.deletionTimestamp != null)";

def all_pods: movable | line;

# Nothing would make a pod without a controller again, so it stays on a node that stays.
def controlled_pods: movable | select(controller != null) | line;
