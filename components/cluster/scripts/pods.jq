# What scripts read from a list of objects of several kinds.

def only($kind): .items[] | select(.kind == $kind);

def readiness: first(.status.conditions[]? | select(.type == "Ready").status) // "Unknown";

def controller: first(.metadata.ownerReferences[]? | select(.controller)) // null;

def unfinished_pods: only("Pod") | select(.status.phase != "Succeeded" and .status.phase != "Failed");

# The list must have the Nodes too. A pod on a dead one never ends, and is never replaced in time.
def reachable_pods:
  ([only("Node") | select(readiness != "Unknown") | { (.metadata.name): true }] | add // {}) as $living
  | unfinished_pods | select(.spec.nodeName == null or $living[.spec.nodeName]);

# Lines that each start with a UID, as an object to look them up in.
def uids: [split("\n")[] | split(" ")[0] // empty | { (.): true }] | add // {};

def line: .metadata | "\(.uid) \(.namespace) \(.name)";
