# What restart.sh reads from the cluster. It follows host/pods.jq.

def labelled: reachable_pods | select(.spec.nodeName and .metadata.labels["maintenance.keelson.io/restart"] == "true");

# Deleting a mirror pod restarts nothing, and nothing would make a pod without a controller again.
def is_replaceable: (controller.kind // "Node") != "Node";

def due: labelled | select(is_replaceable) | "\(line) \(controller.uid)";

# Keelson's own static pods have restarted through their manifests.
def skipped: labelled | select((is_replaceable | not) and (.metadata.labels["keelson.io/digest"] | not)).metadata | "\(.namespace)/\(.name)";

def siblings($owner): reachable_pods | select(controller.uid == $owner and .metadata.deletionTimestamp == null);

# How many pods the controller has, or nothing if this one is gone.
def family_size($uid; $owner): select(any(reachable_pods; .metadata.uid == $uid)) | [siblings($owner)] | length;

# Pods that are still due may be unwell: that may be why they restart.
def obstacles($gone; $owner; $size; $due):
  ($due | uids) as $uids
  | (reachable_pods | select(.metadata.uid == $gone) | "\(.metadata.name) is still shutting down."),
    (siblings($owner) | select(($uids[.metadata.uid] | not) and readiness != "True") | "\(.metadata.name) is not ready."),
    (select([siblings($owner)] | length < $size) | "No pod has taken its place.");
