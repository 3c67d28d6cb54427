#!/usr/bin/env bash
# Run by teardown.sh while the pods still run. Takes this member out of a cluster that lives on.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/etcd/unlisted-members.sh"
last_set=$(last_set_of etcd) || exit 0
use_driver etcd "$last_set"

refuse() {
  fail "$NODE_NAME could not leave etcd, so its member still runs. Repair the other members, then run this again." \
    "If the whole cluster is being destroyed, delete $KEELSON/bin/etcd/withdraw.sh on that host first."
}

# A member that does not run has no vote to take away.
read_staying() {
  ask "$(all_endpoints)" get "$staying_key" --consistency s --print-value-only 2>/dev/null || ! listens "$client_url"
}

save_staying() { read_staying >"$KEELSON/units/etcd/staying"; }

# Requests through a member fail when it is removed, and only leaving API servers still send any.
no_leaving_server_runs() {
  local list url
  list=$(unlisted_members "$staying" "$staying") || return 1
  while read -r _ _ _ url _; do
    if [[ -n $url ]] && listens "${url%:*}:6443"; then return 1; fi
  done <<<"$list"
}

# unless_destroyed COMMAND...: a destroy may follow a removal that failed halfway.
unless_destroyed() {
  local still_staying
  "$@" || { still_staying=$(read_staying) && [[ -z $still_staying ]]; }
}

wait_for 30 save_staying || refuse
staying=$(<"$KEELSON/units/etcd/staying")
[[ -n $staying ]] || exit 0
if [[ ,$staying, == *",$client_url,"* ]]; then
  # Only a destroy tears down a member that stays. Those that were leaving need not wait for it.
  if [[ -n $(unlisted_members "$client_url" "$staying" 2>/dev/null) ]]; then ask "$client_url" del "$staying_key" >/dev/null || true; fi
  exit 0
fi

wait_for 60 unless_destroyed healthy_staying_member "$staying" || refuse
call_driver kube-apiserver stop_pod
wait_for 90 unless_destroyed no_leaving_server_runs 2>/dev/null || true
wait_for 90 unless_destroyed strictly remove_own_member "$staying" || refuse
