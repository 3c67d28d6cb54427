# Compares a list of Nodes with the roster: { NAME: { labels, taints } }.
# An annotation keeps what Keelson set, so that it never removes another's label or taint.
def annotation: "keelson.io/managed";
# A kubelet can write its Node's annotations, but not this label, which has that annotation's digest.
def digest_label: "node-restriction.kubernetes.io/keelson-managed";
# Marks the cordons of a hibernation.
def hibernated: "keelson.io/hibernated";

def without($taints): map(. as $taint | select($taints | any(.key == $taint.key and .effect == $taint.effect) | not));

def waking:
  if .metadata.annotations[hibernated] then { metadata: { annotations: { (hibernated): null } }, spec: { unschedulable: null } } else {} end;

def annotation_text: .metadata.annotations[annotation] // "";

def recorded: [annotation_text | try fromjson | objects][0] // {};

# In base64, each text whose digest `patches` needs.
def texts_to_digest($roster):
  [($roster[] | tojson), (.items[] | select($roster[.metadata.name] and .metadata.labels[digest_label]) | annotation_text)]
  | unique[] | select(. != "") | @base64;

# NodeRestriction lets a kubelet remove every label outside these domains.
def is_unrestricted: test("^([^/]*\\.)?(kubernetes|k8s)\\.io/") | not;

# What may be removed on the annotation's word.
def trusted($digests):
  if .metadata.labels[digest_label] as $digest | $digest and $digest == $digests[annotation_text | @base64]
  then recorded
  else { labels: ([recorded.labels | objects][0] // {} | with_entries(select(.key | is_unrestricted))) } end;

def differs($wanted):
  (.metadata.labels // {}) as $labels
  | recorded != $wanted
    or .metadata.annotations[hibernated]
    or $labels + $wanted.labels != $labels
    or ([$wanted.taints[] | [.key, .effect, .value]] - [.spec.taints[]? | [.key, .effect, .value]] | length > 0);

# $applied is the node's entry in this host's last good roster, which no kubelet can forge or erase.
def patch($wanted; $applied; $digests):
  trusted($digests) as $before
  | (.metadata.labels // {}) as $labels
  | (.spec.taints // []) as $taints
  | (if any($wanted[]; length > 0) then $digests[$wanted | tojson | @base64] else null end) as $digest
  | ({} + $before.labels + $applied.labels | with_entries(select(.key | in($labels)) | .value = null) + $wanted.labels) as $edits
  | ($taints | without($before.taints + $applied.taints + $wanted.taints) + $wanted.taints) as $next
  | select(
      differs($wanted)
      or $labels[digest_label] != $digest
      or any($edits[]; . == null)
      or ($taints | length) != ($next | length)
    )
  | {
      metadata: {
        resourceVersion: .metadata.resourceVersion,
        annotations: { (annotation): ($wanted | tojson) },
        labels: ($edits + { (digest_label): $digest })
      },
      spec: { taints: $next }
    } * waking;

def patches($roster; $applied; $digests):
  .items[] | .metadata.name as $name
  | if $roster[$name] then patch($roster[$name]; $applied[$name]; $digests) else waking | select(length > 0) end
  | "\($name)\t\(tojson)";

# A missing digest harms no pod, so it waits for the next patch.
def differing($roster):
  .items[] | .metadata.name as $name
  | select(if $roster[$name] then differs($roster[$name]) else .metadata.annotations[hibernated] end) | $name;

def unregistered($roster): ($roster | keys) - [.items[] | select(.spec.podCIDR) | .metadata.name] | .[];

# Every kubelet that Keelson installs registers with this label.
def departed($roster): .items[].metadata | select(.labels["keelson.io/mtu"] and ($roster[.name] | not)) | .name;

def misfits($roster): unregistered($roster), differing($roster), departed($roster);

# A kubelet words its own version, and must not add a line for another node.
def kubelets($roster): .items[] | "\(.metadata.name) \(.status.nodeInfo.kubeletVersion // "" | split("\n")[0] // "")";
