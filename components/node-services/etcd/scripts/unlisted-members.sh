# Members that have left the stack file. A dead one is removed here. A living one removes itself at
# its teardown (withdraw.sh), since only it can stop its API server first. Whatever removes a member is run `strictly`.
source "$KEELSON/bin/etcd/snapshot.sh"
source "$KEELSON/bin/etcd/handover.sh"
# The client URLs of the members that stay. It tells a removal from a destroy.
staying_key=/keelson/members

all_endpoints() { echo "$client_url${OTHER_ENDPOINTS:+,$OTHER_ENDPOINTS}"; }

# unlisted_members ENDPOINTS STAYING: their lines of `members`.
unlisted_members() {
  members "$1" | awk -v staying="$2" '{ host = $4; sub(/[0-9]+$/, "", host) } !index(staying, host)'
}

# is_in_touch ENDPOINTS ID: a member's firewall may hide it from a newcomer, but not from the others.
is_in_touch() {
  local endpoint metrics
  for endpoint in ${1//,/ }; do
    metrics=$(fetch_from "$endpoint/metrics" 2>/dev/null) || continue
    if grep -q "^etcd_network_active_peers{.*Remote=\"$2\"} 1" <<<"$metrics"; then return; fi
  done
  return 1
}

# remove_dead_members ENDPOINTS. etcd takes no new member beside a dead one or a learner.
remove_dead_members() {
  local list id url is_learner
  list=$(unlisted_members "$1" "$(all_endpoints)")
  [[ -n $list ]] || return 0
  while read -r id _ _ _ url is_learner; do
    if [[ $is_learner == false ]]; then
      if wait_for 5 is_member_ready "$url" 2>/dev/null || is_in_touch "$1" "$id"; then continue; fi
      snapshot_before removal
    fi
    ask "$1" member remove "$id"
  done <<<"$list"
}

require_no_dead_members() {
  wait_for 60 strictly remove_dead_members "$client_url" || fail "Could not remove the dead members that have left the stack file."
}

# announce_members STAYING
announce_members() {
  local list
  remove_dead_members "$client_url"
  list=$(unlisted_members "$client_url" "$1")
  if [[ -n $list ]]; then snapshot_before removal; fi
  # A full database takes no write, and must not fail a run that needs none.
  [[ $(ask "$client_url" get "$staying_key" --print-value-only) == "$1" ]] ||
    ask "$client_url" put "$staying_key" "$1"
}

# healthy_staying_member STAYING: prints the ID of one. Fails unless they hold quorum among themselves.
healthy_staying_member() {
  local list id url found voters=0 healthy=0
  list=$(members "$1") || return 1
  while read -r id _ _ _ url _; do
    [[ ,$1, == *",$url,"* ]] || continue
    voters=$((voters + 1))
    if is_member_ready "$url"; then healthy=$((healthy + 1)) found=$id; fi
  done <<<"$list"
  ((healthy > voters / 2)) || { echo "Only $healthy of the $voters members that stay are healthy." >&2 && return 1; }
  echo "$found"
}

# remove_own_member STAYING
remove_own_member() {
  local own successor
  successor=$(healthy_staying_member "$1")
  own=$(own_member "$1")
  [[ -n $own ]] || return 0
  if is_leader; then hand_over "$successor"; fi
  ask "$1" member remove "${own%% *}"
}
