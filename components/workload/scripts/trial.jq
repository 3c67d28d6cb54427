# What the trial of a workload reads from API objects.

def record: "keelson.io/last-good";

# The entry of managedFields that stands for Pulumi. A user's patch has such a name too, but no selector.
def pulumi_entry:
  [.metadata.managedFields[]? | select(.operation == "Apply" and .fieldsV1["f:spec"]["f:selector"])
    | select(.manager | test("^(pulumi-kubernetes|kubectl$)"))] | max_by(.time);

# Pulumi takes over the fields of `kubectl`, so that name serves for an object that was made by hand.
def manager: pulumi_entry.manager // "kubectl";

def managed: pulumi_entry.fieldsV1 // { "f:spec": {} };

# The part of a value that a set of fields, in the form of managedFields, names.
def part($fields):
  ($fields | del(.["."])) as $children
  | if $children == {} then .
    elif type == "array" then
      map(. as $item
        | first($children | to_entries[] | (.key[2:] | fromjson) as $id
          | select(if .key[:2] == "k:" then all($id | to_entries[]; $item[.key] == .value) else $id == $item end).value) as $own
        | part($own))
    else with_entries($children["f:" + .key] as $own | select($own) | .value |= part($own))
    end;

def manifest($fields): { apiVersion, kind, metadata: (.metadata | { name, namespace }) } * part($fields);

# The manifest that a trial which never ended left in the object. `kubectl rollout undo` may revive an old one.
def unfinished: select(managed["f:metadata"]["f:annotations"]["f:" + record]).metadata.annotations[record];

# Whether the live object is an add-on's, which the built-in feature is about to take over.
def is_foreign($new):
  .metadata.annotations["keelson.io/on-removal"] != null
  or any(.spec.selector.matchLabels // {} | to_entries[]; $new.template.metadata.labels[.key] != .value);

# The live object with the new pods. They keep the live certificate, which Pulumi changes afterwards.
def changed($new):
  .spec.template.metadata.annotations["checksum/secret"] as $certificate
  | manifest(managed)
  | .spec.template = $new.template
  | if .spec.replicas then .spec.replicas = $new.replicas else . end
  | if $new.template.metadata.annotations["checksum/secret"] then
      .spec.template.metadata.annotations["checksum/secret"] = ($certificate // "")
    else . end;

# While it is tried, an object holds its last good manifest, and a DaemonSet replaces no pod by itself.
def on_trial($good):
  .metadata.annotations[record] = ($good | tojson)
  | if .kind == "DaemonSet" then .spec.updateStrategy.type = "OnDelete" else . end;

def is_observed: .status.observedGeneration == .metadata.generation;

def is_rolled_out($available):
  is_observed and .status.replicas == .spec.replicas and .status.updatedReplicas == .spec.replicas
  and .status.availableReplicas >= $available;

def holds($condition): any(.status.conditions[]?; .type == $condition and .status == "True");

def staying: .items[] | select(.metadata.deletionTimestamp == null);

def living_nodes: [.items[] | select(any(.status.conditions[]?; .type == "Ready" and .status != "Unknown")).metadata.name];

def because: [.reason, .message | values] | join(": ") | gsub("\\s+"; " ");

# "STATE POD NODE ADDRESS CONTAINER DETAIL". STATE is crashed, stuck, starting, running or ready.
def pod_state:
  (.status.containerStatuses // []) as $containers
  | first(
      (select(.status.phase == "Failed") | ["crashed", "-", "has failed: \(.status | because)"]),
      # One exit may be chance, such as an API server that was away.
      ($containers[] | select(.restartCount > (if .state.running then 1 else 0 end))
        | ["crashed", .name, "keeps exiting (\(.state.terminated // .lastState.terminated // {} | "code \(.exitCode), \(because)"))"]),
      ($containers[].state.waiting | select(. and .reason != "ContainerCreating") | ["stuck", "-", "does not start: \(because)"]),
      (select(.status.nominatedNodeName == null).status.conditions[]? | select(.reason == "Unschedulable")
        | ["stuck", "-", "does not start: \(because)"]),
      (select($containers == [] or any($containers[]; .state.running == null)) | ["starting", "-", "does not start"]),
      ($containers[] | select(.ready | not) | ["running", .name, "does not become ready"]),
      ["ready", "-", "is ready"]
    ) as [$state, $container, $detail]
  | "\($state) \(.metadata.name) \(.spec.nodeName // "-") \(.status.podIP // "-") \($container) \($detail)";
