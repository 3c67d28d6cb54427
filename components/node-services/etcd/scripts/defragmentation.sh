# Decides whether this member defragments now. The functions run as conditions, where bash does not
# stop at an error, and one that fails means "not yet".
source "$KEELSON/bin/etcd/maintenance-lock.sh"
source "$KEELSON/bin/etcd/quorum.sh"
# The lease outlasts the work, so it needs no renewal.
work_seconds=300 lease_seconds=360
logged_reason=''

# postpone REASON: fails, and logs each new reason once.
postpone() {
  [[ $1 == "$logged_reason" ]] || echo "Waiting: $1."
  logged_reason=$1
  return 1
}

# measure_databases VARIABLE: a line "URL SIZE GAIN QUOTA" for each member, if all of them are healthy voters.
measure_databases() {
  local list name url is_learner urls=''
  list=$(members "$client_url" 2>/dev/null) || postpone "this member does not answer" || return
  while read -r _ _ name _ url is_learner; do
    # `endpoint health` fails on a full database. A read also fails on a corrupt one.
    [[ $is_learner == false ]] && ask "$url" get health &>/dev/null || postpone "member $name is not healthy" || return
    urls+=,$url
  done <<<"$list"
  list=$(ask "${urls#,}" endpoint status --write-out json 2>/dev/null |
    jq -r '.[] | .Endpoint as $url | .Status | [$url, .dbSize, .dbSize - .dbSizeInUse, .dbSizeQuota // 2147483648] | @tsv' | sort) ||
    postpone "a member does not report its size" || return
  printf -v "$1" %s "$list"
}

defragment() {
  hand_over_leadership || postpone "leadership could not be moved" || return
  echo "Defragmenting."
  ask "$client_url" defrag --command-timeout "${work_seconds}s" >/dev/null ||
    fail "The defragmentation of $NODE_NAME failed. It needs free disk space for a copy of the data."
  echo "Defragmented."
}

# scheduled_turn DATABASES LOCK_REVISION
scheduled_turn() {
  local size gain
  read -r _ size gain _ < <(grep -F "$client_url" <<<"$1")
  if ((gain < MINIMUM_GAIN || gain < size / 4)); then
    echo "Skipped: only $((gain >> 20)) of $((size >> 20)) MiB are free."
    return
  fi
  take_lock defragment "$lease_seconds" "$2" || postpone "another member took the lock first" || return
  measure_databases _ && defragment
}

# The API server's own compaction needs a write, so it has stopped.
compact_history() {
  local outcome
  outcome=$(ask "$client_url" compact --physical --command-timeout "${work_seconds}s" "$1" 2>&1) ||
    [[ $outcome == *"has been compacted"* ]] || postpone "the history could not be compacted"
}

# free_space DATABASES. A second attempt at the same revision would stall the member for nothing.
free_space() {
  local revision size gain attempt=$KEELSON/units/etcd/defragmented-at
  revision=$(ask "$client_url" get health --write-out json | jq .header.revision) || postpone "this member does not answer" || return
  read -r _ size gain _ < <(grep -F "$client_url" <<<"$1")
  if ((gain < size / 20)) && grep -qsx "$revision" "$attempt"; then
    fail "etcd is full of live data, and refuses writes. Raise etcd.quota, or delete objects."
  fi
  compact_history "$revision" && defragment && echo "$revision" >"$attempt"
}

# emergency_turn DATABASES. A full database takes no lock. The turn is that of the first member near
# its quota: all members work that out alike, and it changes only once that member has shrunk.
emergency_turn() {
  local next
  next=$(awk '$2 > $4 * 0.95 { print $1; exit }' <<<"$1")
  if [[ -z $next ]]; then
    ask "$client_url" alarm disarm >/dev/null || postpone "the alarm could not be cleared" || return
    echo "etcd takes writes again."
    return
  fi
  if [[ $next == "$client_url" ]]; then free_space "$1" || return; fi
  postpone "etcd is full, and the turn was last that of $next"
}

try_turn() {
  local turn=scheduled_turn entry databases
  if is_full 2>/dev/null; then turn=emergency_turn; fi
  entry=$(read_lock 2>/dev/null) || postpone "this member does not answer" || return
  [[ -z ${entry#* } ]] || postpone "the lock is held for ${entry#* }" || return
  measure_databases databases && "$turn" "$databases" "${entry%% *}"
}
