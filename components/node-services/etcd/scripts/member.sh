# The driver of an etcd member. Settings: OTHER_ENDPOINTS, LIVENESS_URL, VERSION.
source "$KEELSON/bin/host/static-pod.sh"
source "$KEELSON/bin/host/etcd-disk.sh"
source "$KEELSON/bin/etcd/join.sh"
source "$KEELSON/bin/etcd/maintenance-lock.sh"
source "$KEELSON/bin/etcd/quorum.sh"
source "$KEELSON/bin/etcd/quota.sh"
source "$KEELSON/bin/host/timers.sh"
source "$KEELSON/bin/host/systemd-drift.sh"
defragmentation_jobs=(keelson-etcd-defrag keelson-etcd-alarm)
hold_service=keelson-etcd-hold
helpers=("${defragmentation_jobs[@]/%/.timer}" "$hold_service.service")

prepare_living_member() {
  is_applied etcd || return 0
  # With no member left to ask, the new version may repair etcd.
  if [[ $VERSION != "$(applied_setting etcd VERSION)" ]] && wait_for 5 ready_endpoint 2>/dev/null; then
    snapshot_before "etcd-$VERSION"
  fi
  if is_member_ready "$client_url" 2>/dev/null; then require_no_dead_members; fi
}

prepare() {
  claim_disk
  install_tools
  add_program etcd /usr/local/bin/etcdctl none
  add_program etcd /usr/local/bin/etcdutl none
  # etcdctl would wait five seconds for a member that does not exist yet.
  if is_applied etcd; then require_room_in_quota; fi
  prepare_pod
  # Without its CRLs, etcd would accept no connection.
  bash "$KEELSON/bin/revocation/build.sh"
  repair_systemd_drift "${helpers[@]}"
  if has_data && ! was_removed; then
    prepare_living_member
    return
  fi
  # A blank disk may have been mounted over the data of a member that still runs.
  gate
  join_as_learner
}

# Quorum needs the other members, which may start after this one.
started() { answers "$LIVENESS_URL" && is_running && promote; }

restart() {
  restart_pod
  reload
}

reload() {
  apply_timers "${defragmentation_jobs[@]}"
  systemctl --quiet is-enabled "$hold_service" || enable_units "$hold_service"
  systemctl restart "$hold_service"
}

remove() {
  stop_jobs "${defragmentation_jobs[@]}" "$hold_service"
  # A member that leaves may miss the end of a handover, and systemd may kill the service's own clean-up.
  release_clients
}

has_no_leader() { [[ $(answers "${HEALTH_URL%/*}/metrics") == *$'\netcd_server_has_leader 0'* ]]; }

# Without a leader the health URL hangs, which would pass for a slow member.
is_ready() {
  local status=0
  answers "$HEALTH_URL" || status=$?
  if ((status == 28)) && has_no_leader; then return 1; fi
  return "$status"
}

another_member_is_ready() {
  local url
  for url in ${OTHER_ENDPOINTS//,/ }; do is_member_ready "$url" 2>/dev/null && return; done
  return 1
}

# A member that is not ready may still vote, and so hold up the quorum that another one shows.
# An expired member counts as down: no client can connect to it, and the others may be waiting for it.
may_be_needed() { is_serving || { ! has_expired "$UNIT" && listens "$client_url" && another_member_is_ready; }; }

require_quorum() { wait_for 60 "$1" || fail "Without this member etcd would lose quorum. Repair the other members first."; }

# take_turn CHECK
take_turn() {
  local lock_endpoints=$client_url check=$1
  may_be_needed || return 0
  if ! wait_for 3 is_ready 2>/dev/null; then
    # A lone member has nobody to wait for.
    [[ -n $OTHER_ENDPOINTS ]] || return 0
    lock_endpoints=$OTHER_ENDPOINTS check=others_hold_quorum
    require_quorum "$check"
  fi
  wait_for 400 announce_restart || fail "Could not take etcd's maintenance lock. Run pulumi up again."
  require_quorum "$check"
}

takes_large_writes() {
  head -c 262144 /dev/zero | tr '\0' x | ask "$client_url" put /keelson/probe >/dev/null &&
    ask "$client_url" del /keelson/probe >/dev/null && return
  fail "etcd on $NODE_NAME does not take a write of 256 KiB."
}

checks() { if has_new_settings && ! is_full; then echo takes_large_writes; fi; }

require_spare() { take_turn others_hold_quorum; }

gate() { take_turn hand_over_leadership; }

report_member() {
  local health=down
  if wait_for 2 is_member_ready "$3"; then health=ready; fi
  fact etcd-member "$1" "$2" "$health"
}

report() {
  local name peer client is_learner
  report_version
  systemd_drift "${helpers[@]}" | report_drift
  while read -r _ _ name peer client is_learner; do
    if [[ $is_learner == false ]]; then report_member "$name" "$peer" "$client" & fi
  done < <(members "$client_url" --consistency s)
  wait
}
