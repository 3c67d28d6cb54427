#!/usr/bin/env bash
# Usage: restart.sh CLAIM REQUEST. Replaces the pods that carry the restart label, one at a time.
# A ConfigMap lists the pods of each request, so that any host can resume it and none repeats it.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/admin.sh"
# DRAIN_SECONDS
source "$KEELSON/rollout.env"
begin_step "$1" restart
due=$KEELSON/units/restart/due key=$(sha256sum <<<"$2" | cut -c 1-16)
record=(--namespace kube-system configmap keelson-restarts)

query() { ask_cluster restart/pods pods,nodes "$@" --rawfile due "$due"; }

save_due() {
  jq --null-input --rawfile due "$due" --arg key "$key" '{ data: { ($key): $due } }' >"$due.patch"
  admin patch "${record[@]}" --type merge --patch-file "$due.patch" >/dev/null
}

load_due() {
  local known pods
  : >"$due"
  known=$(admin get "${record[@]}" --ignore-not-found --output json)
  [[ -n $known ]] || known=$(admin create "${record[@]}" --output json)
  if jq --exit-status --join-output --arg key "$key" '.data[$key] // empty' <<<"$known" >"$due"; then return; fi
  pods=$(query skipped)
  [[ -z $pods ]] || echo "Not restarted, since no controller would replace them: ${pods//$'\n'/, }."
  pods=$(query due)
  printf %s "${pods:+$pods$'\n'}" >"$due"
  save_due
}

# is_settled GONE_UID CONTROLLER_UID SIZE
is_settled() {
  local obstacles
  obstacles=$(query "obstacles(\"$1\"; \"$2\"; $3; \$due)") || return 1
  [[ -z $obstacles ]] || { echo "$obstacles" && return 1; }
}

# evict UID NAMESPACE NAME: a successor may have the same name.
evict() {
  local size
  jq --null-input --arg uid "$1" --arg name "$3" \
    '{ apiVersion: "policy/v1", kind: "Eviction", metadata: { $name }, deleteOptions: { preconditions: { $uid } } }' |
    admin create --request-timeout 10s --raw "/api/v1/namespaces/$2/pods/$3/eviction" --filename - ||
    { size=$(query "family_size(\"$1\"; \"\")") && [[ -z $size ]]; }
}

# restart_pod UID NAMESPACE NAME CONTROLLER_UID
restart_pod() {
  local size stopped="The restart stopped at $2/$3. Repair its workload, or raise rollout.drainTimeout, then run pulumi up again."
  size=$(query "family_size(\"$1\"; \"$4\")")
  [[ -n $size ]] || return 0
  # The first wait is for a successor at which an earlier run stopped.
  wait_for "$DRAIN_SECONDS" is_settled none "$4" 0 && wait_for "$DRAIN_SECONDS" evict "$@" &&
    wait_for "$DRAIN_SECONDS" is_settled "$1" "$4" "$size" && return
  fail "$stopped"
}

load_due
mapfile -t pods <"$due"
for pod in "${pods[@]}"; do
  read -r -a words <<<"$pod"
  restart_pod "${words[@]}"
done
: >"$due"
save_due
