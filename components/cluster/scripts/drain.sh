# Moves pods off a node. A kubelet's own credential is enough to do that for its own node.
source "$KEELSON/bin/host/api.sh"
# LOCAL_API_URL, DRAIN_SECONDS, IGNORE_DISRUPTION_BUDGETS, IS_ONLY_NODE
source "$KEELSON/rollout.env"

# ask_about PATH FUNCTION: runs a function of drain.jq on an API object.
ask_about() { api GET "$1" | jq --raw-output -L "$KEELSON/bin/host" "include \"drain\"; $2"; }

# patch_node NODE FUNCTION
patch_node() {
  local patch
  patch=$(ask_about "nodes/$1" "$2") || return 1
  [[ -z $patch ]] || api PATCH "nodes/$1" "$patch" >/dev/null
}

uncordon() { wait_for 30 patch_node "$1" uncordon; }

evict() {
  api POST "namespaces/$1/pods/$2/eviction" \
    "{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"namespace\": \"$1\", \"name\": \"$2\"}}"
}

delete_pod() { api DELETE "namespaces/$1/pods/$2"; }

list_pods() { ask_about "pods?fieldSelector=spec.nodeName=$1" "$2"; }

# A pod that tolerates the cordon may come back, so only those that were there count.
note_pods() { list_pods "$@" | cut -d ' ' -f 1 >"$KEELSON/draining"; }

# is_emptied_by ACTION NODE POD_FUNCTION: one round, which says what is left.
is_emptied_by() {
  local readiness pods namespace name is_going reason
  readiness=$(ask_about "nodes/$2" readiness) || return 1
  # Pods on a dead node never finish.
  [[ $readiness != Unknown ]] || return 0
  pods=$(list_pods "$2" "$3") || return 1
  pods=$(grep -wFf "$KEELSON/draining" <<<"$pods") || return 0
  while read -r _ namespace name is_going; do
    reason=''
    if [[ $is_going == false ]]; then reason=$("$1" "$namespace" "$name" 2>&1 >/dev/null) || true; fi
    echo "Pod $namespace/$name: ${reason:-It is still shutting down}"
  done <<<"$pods"
  return 1
}

controllers_run() { [[ $(ask_about "nodes/$1" controllers_noticed) == true ]]; }

# drain NODE POD_FUNCTION: cordons the node. The caller lifts that, also after a failure.
drain() {
  if ! wait_for 60 patch_node "$1" cordon || ! wait_for 60 note_pods "$@"; then
    fail "Could not cordon $1. Check that the API answers."
  fi
  # During an election nobody would take an evicted pod out of its Services. The controller that
  # taints can be turned off, so the wait has an end.
  if [[ -s $KEELSON/draining ]]; then wait_for 60 controllers_run "$1" || true; fi
  wait_for "$DRAIN_SECONDS" is_emptied_by evict "$@" && return
  if [[ $IGNORE_DISRUPTION_BUDGETS == true ]]; then
    wait_for $((DRAIN_SECONDS + 60)) is_emptied_by delete_pod "$@" && return
  fi
  fail "Could not drain $1 within $DRAIN_SECONDS seconds. Give those pods room elsewhere or change their budgets," \
    "raise rollout.drainTimeout, or set rollout.ignoreDisruptionBudgets."
}
