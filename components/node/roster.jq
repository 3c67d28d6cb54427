# Compares a list of Nodes with the roster: { NAME: { labels, taints } }.
# An annotation keeps what Keelson set, so that it never removes another's label or taint.
def annotation: "keelson.io/managed";

def without($taints): map(. as $taint | select($taints | any(.key == $taint.key and .effect == $taint.effect) | not));

def patch($wanted):
  (.metadata.annotations[annotation] // "{}" | fromjson) as $before
  | (.spec.taints // []) as $taints
  | ($taints | without(($before.taints // []) + $wanted.taints) + $wanted.taints) as $next
  | select(
      $before != $wanted
      or (.metadata.labels + $wanted.labels) != .metadata.labels
      or ($taints | map([.key, .effect, .value]) | sort) != ($next | map([.key, .effect, .value]) | sort)
    )
  | {
      metadata: {
        resourceVersion: .metadata.resourceVersion,
        annotations: { (annotation): ($wanted | tojson) },
        labels: (($before.labels // {} | with_entries(.value = null)) + $wanted.labels)
      },
      spec: { taints: $next }
    };

def patches($roster):
  .items[] | .metadata.name as $name | select($roster[$name]) | "\($name)\t\(patch($roster[$name]) | tojson)";

def unregistered($roster): ($roster | keys) - [.items[] | select(.spec.podCIDR) | .metadata.name] | .[];

# Every kubelet that Keelson installs registers with this label.
def departed($roster): .items[].metadata | select(.labels["keelson.io/mtu"] and ($roster[.name] | not)) | .name;

def kubelets($roster): .items[] | "\(.metadata.name) \(.status.nodeInfo.kubeletVersion)";
