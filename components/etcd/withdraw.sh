#!/usr/bin/env bash
# Run by teardown.sh while the pods still run. Takes this member out of a cluster that lives on.
# shellcheck source=components/host/library.sh
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
# shellcheck source=components/host/removal.sh
source "$KEELSON/bin/host/removal.sh"
# shellcheck source=components/etcd/strangers.sh
source "$KEELSON/bin/etcd/strangers.sh"
use_last_driver etcd || exit 0

staying=$(ask "$(all_endpoints)" get "$staying_key" --consistency s --print-value-only 2>/dev/null) || exit 0
[[ -n $staying && ,$staying, != *",$client_url,"* ]] || exit 0

# Requests through a member fail when it is removed, and only leaving API servers still send any.
no_leaving_server_runs() {
  local list url
  list=$(strangers "$staying" "$staying") || return 1
  while read -r _ _ _ url _; do
    if [[ -n $url ]] && listens "${url%:*}:6443"; then return 1; fi
  done <<<"$list"
}

is_cluster_gone() {
  local url
  for url in ${staying//,/ }; do
    if listens "$url"; then return 1; fi
  done
}

leave() {
  local list own id url successor='' voters=0 healthy=0
  list=$(members "$staying") || return 1
  own=$(awk -v url="$peer_url" '$4 == url { print $1 }' <<<"$list")
  [[ -n $own ]] || return 0
  while read -r id _ _ _ url _; do
    [[ ,$staying, == *",$url,"* ]] || continue
    voters=$((voters + 1))
    if is_member_ready "$url"; then healthy=$((healthy + 1)) successor=$id; fi
  done <<<"$list"
  ((healthy > voters / 2)) || { echo "Only $healthy of the $voters members that stay are healthy." && return 1; }
  if is_leader; then ask "$client_url" move-leader "$successor" || return 1; fi
  ask "$staying" member remove "$own"
}

# A destroy may follow a run that failed halfway.
has_left() { is_cluster_gone || leave; }

(if use_last_driver kube-apiserver; then stop_pod; fi)
is_cluster_gone || wait_for 90 no_leaving_server_runs 2>/dev/null || true
wait_for 90 has_left ||
  fail "$NODE_NAME could not leave etcd, so its member still runs. Repair the other members, then run this again."
