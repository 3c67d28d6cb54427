# What stop-workloads.sh reads from the cluster. It follows host/pods.jq.

# roster.jq lifts the cordons that have it.
def mark: "keelson.io/hibernated";

def cordons:
  only("Node") | select(.spec.unschedulable | not).metadata as $node
  | { metadata: { resourceVersion: $node.resourceVersion, annotations: { (mark): "true" } }, spec: { unschedulable: true } }
  | "\($node.name) \(tojson)";

def has_begun: any(only("Node"); .metadata.annotations[mark]);

# Workloads need these while they shut down, and volumes need them to detach.
def supports_others:
  .metadata.namespace == "kube-system" or (.spec.priority // 0) >= 2000000000
  or any(.spec.containers[]; .image | contains("csi-attacher"));

# Nothing would make any other pod again, and a DaemonSet's would be back at once.
def replaceable: unfinished_pods | select(.spec.nodeName and (controller.kind // "Node" | IN("Node", "DaemonSet") | not));

def workloads: replaceable | select(supports_others | not) | line;

def add_ons: replaceable | line;

def remaining($deleted): ($deleted | uids) as $uids | reachable_pods | select($uids[.metadata.uid]).metadata | "\(.namespace)/\(.name)";

def endpoints_of($deleted):
  ($deleted | uids) as $uids | only("EndpointSlice")
  | select(any(.endpoints[]?; .conditions.serving != false and $uids[.targetRef.uid // ""])).metadata | "\(.namespace)/\(.name)";

def unused_attachments:
  [unfinished_pods | select(.spec.nodeName) | . as $pod | .spec.volumes[]?
    | (.persistentVolumeClaim.claimName // (select(.ephemeral) | "\($pod.metadata.name)-\(.name)"))
    | "\($pod.spec.nodeName) \($pod.metadata.namespace)/\(.)"] as $used
  | ([only("PersistentVolume") | { (.metadata.name): (.spec.claimRef | "\(.namespace)/\(.name)") }] | add // {}) as $claims
  | only("VolumeAttachment") | .spec.source.persistentVolumeName as $volume
  | select($volume and ("\(.spec.nodeName) \($claims[$volume])" | IN($used[]) | not)).metadata.name;
