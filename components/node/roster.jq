# Compares a list of Nodes with the roster: { NAME: { labels, taints } }.
# An annotation keeps what Keelson set, so that it never removes another's label or taint.
def annotation: "keelson.io/managed";
# Marks the cordons of a hibernation.
def hibernated: "keelson.io/hibernated";

def without($taints): map(. as $taint | select($taints | any(.key == $taint.key and .effect == $taint.effect) | not));

def waking:
  if .metadata.annotations[hibernated] then { metadata: { annotations: { (hibernated): null } }, spec: { unschedulable: null } } else {} end;

def patch($wanted):
  (.metadata.annotations[annotation] // "{}" | fromjson) as $before
  | (.spec.taints // []) as $taints
  | ($taints | without(($before.taints // []) + $wanted.taints) + $wanted.taints) as $next
  | select(
      $before != $wanted
      or .metadata.annotations[hibernated]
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
    } * waking;

def patches($roster):
  .items[] | .metadata.name as $name | if $roster[$name] then patch($roster[$name]) else waking | select(length > 0) end
  | "\($name)\t\(tojson)";

def unregistered($roster): ($roster | keys) - [.items[] | select(.spec.podCIDR) | .metadata.name] | .[];

# Every kubelet that Keelson installs registers with this label.
def departed($roster): .items[].metadata | select(.labels["keelson.io/mtu"] and ($roster[.name] | not)) | .name;

def misfits($roster): unregistered($roster), patches($roster), departed($roster);

def kubelets($roster): .items[] | "\(.metadata.name) \(.status.nodeInfo.kubeletVersion)";
