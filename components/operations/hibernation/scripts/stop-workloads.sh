#!/usr/bin/env bash
# Usage: stop-workloads.sh CLAIM SECONDS
# Cordons every node and deletes the pods that a controller makes again. Their successors stay
# Pending until the cluster wakes, so no replica count changes.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/admin.sh"
begin_step "$1" sleep
timeout_seconds=$2 deleted=$KEELSON/units/sleep/deleted
: >"$deleted"

query() { ask_cluster hibernation/workloads "$@" --rawfile deleted "$deleted"; }

give_up() { fail "$* The nodes stay cordoned. Run pulumi up again, with a longer hibernation.timeout if need be, or set hibernated to false."; }

# none_left RESOURCES FILTER: says which are.
none_left() {
  local names
  names=$(query "$@") || return 1
  [[ -z $names ]] || { head -n 20 <<<"$names" && sleep 1 && return 1; }
}

cordon_nodes() {
  local patches node patch
  patches=$(query nodes cordons) || return 1
  while read -r node patch; do
    [[ -z $node ]] || admin patch node "$node" --request-timeout 10s --type merge --patch "$patch" || return 1
  done <<<"$patches"
}

# Not evictions: no disruption budget can hold when everything stops.
delete_pods() {
  local namespace names
  query pods "$1" >"$deleted" || return 1
  while read -r namespace; do
    mapfile -t names < <(awk -v namespace="$namespace" '$2 == namespace { print $3 }' "$deleted")
    admin delete pods --namespace "$namespace" --wait=false --ignore-not-found "${names[@]}" || return 1
  done < <(cut -d ' ' -f 2 "$deleted" | sort -u)
}

# stop_pods FILTER
# shellcheck disable=SC2016 # The variable is jq's.
stop_pods() {
  wait_for 60 delete_pods "$1" || give_up "Could not delete pods."
  wait_for "$timeout_seconds" none_left pods,nodes 'remaining($deleted)' || give_up "These pods did not end within $timeout_seconds seconds."
  wait_for "$timeout_seconds" none_left endpointslices 'endpoints_of($deleted)' || give_up "These EndpointSlices still list pods that are gone."
}

release_volumes() {
  local kinds=volumeattachments,persistentvolumes,pods names name
  if wait_for "$timeout_seconds" none_left "$kinds" unused_attachments 2>/dev/null; then return; fi
  names=$(query "$kinds" unused_attachments)
  for name in $names; do
    admin delete volumeattachment "$name" --wait=false --ignore-not-found >/dev/null
    admin patch volumeattachment "$name" --type merge --patch '{"metadata": {"finalizers": null}}' &>/dev/null || true
  done
  wait_for 30 none_left "$kinds" unused_attachments || give_up "Could not remove these stale VolumeAttachments."
  echo "Removed the stale VolumeAttachments ${names//$'\n'/, }. If their volumes are still attached, detach them before waking."
}

has_begun=$(query nodes has_begun)
if [[ $has_begun == false ]]; then
  # Retries must not push out the snapshots of other changes.
  bash "$KEELSON/bin/etcd/ctl.sh" snapshot-keeping before-hibernation 2
fi
wait_for 60 cordon_nodes || give_up "Could not cordon every node."
stop_pods workloads
release_volumes
stop_pods add_ons
