# shellcheck shell=bash
# Decides whether this member defragments now. A function that says "not yet" fails and sets
# obstacle. They run as conditions, where bash does not stop at an error.
# shellcheck disable=SC2034 # defragment.sh reads obstacle.
# shellcheck source=components/node-services/etcd/scripts/maintenance-lock.sh
source "$KEELSON/bin/etcd/maintenance-lock.sh"
# shellcheck source=components/node-services/etcd/scripts/quorum.sh
source "$KEELSON/bin/etcd/quorum.sh"
# The lease outlasts the work, so it needs no renewal.
work_seconds=300 lease_seconds=360

# Sets databases to a line "URL SIZE GAIN QUOTA" for each member, if all of them are healthy voters.
survey_members() {
  local list name url is_learner urls=''
  obstacle="this member does not answer"
  list=$(members "$client_url" 2>/dev/null) || return 1
  while read -r _ _ name _ url is_learner; do
    obstacle="member $name is not healthy"
    # `endpoint health` fails on a full database. A read also fails on a corrupt one.
    [[ $is_learner == false ]] && ask "$url" get health &>/dev/null || return 1
    urls+=,$url
  done <<<"$list"
  obstacle="a member does not report its size"
  databases=$(ask "${urls#,}" endpoint status --write-out json 2>/dev/null |
    jq -r '.[] | .Endpoint as $url | .Status | [$url, .dbSize, .dbSize - .dbSizeInUse, .dbSizeQuota // 2147483648] | @tsv' | sort)
}

lock_is_free() {
  obstacle="this member does not answer"
  read_lock 2>/dev/null || return 1
  obstacle="the lock is held for $lock_holder"
  [[ -z $lock_holder ]]
}

defragment() {
  obstacle="leadership could not be moved"
  step_aside || return 1
  echo "Defragmenting."
  ask "$client_url" defrag --command-timeout "${work_seconds}s" >/dev/null ||
    fail "The defragmentation of $NODE_NAME failed. It needs free disk space for a copy of the data."
  echo "Defragmented."
}

scheduled_turn() {
  local size gain
  lock_is_free && survey_members || return 1
  read -r _ size gain _ < <(grep -F "$client_url" <<<"$databases")
  if ((gain < MINIMUM_GAIN || gain < size / 4)); then
    echo "Skipped: only $((gain >> 20)) of $((size >> 20)) MiB are free."
    return
  fi
  obstacle="another member took the lock first"
  take_lock defragment "$lease_seconds" && survey_members && defragment
}

# The API server's own compaction needs a write, so it has stopped.
compact_history() {
  local outcome
  obstacle="the history could not be compacted"
  outcome=$(ask "$client_url" compact --physical --command-timeout "${work_seconds}s" "$1" 2>&1) ||
    [[ $outcome == *"has been compacted"* ]]
}

# A second attempt at the same revision would stall the member for nothing.
free_space() {
  local revision size gain attempt=$KEELSON/units/etcd/defragmented-at
  revision=$(ask "$client_url" get health --write-out json | jq .header.revision) || return 1
  read -r _ size gain _ < <(grep -F "$client_url" <<<"$databases")
  if ((gain < size / 20)) && grep -qsx "$revision" "$attempt"; then
    fail "etcd is full of live data, and refuses writes. Raise etcd.quota, or delete objects."
  fi
  compact_history "$revision" && defragment && echo "$revision" >"$attempt"
}

# A full database takes no lock. The turn is that of the first member near its quota: all work
# that out alike, and it changes only once that member has shrunk.
emergency_turn() {
  local next
  lock_is_free && survey_members || return 1
  next=$(awk '$2 > $4 * 0.95 { print $1; exit }' <<<"$databases")
  if [[ -z $next ]]; then
    obstacle="the alarm could not be cleared"
    ask "$client_url" alarm disarm >/dev/null && echo "etcd takes writes again."
    return
  fi
  if [[ $next == "$client_url" ]]; then free_space || return 1; fi
  obstacle="etcd is full, and the turn was last that of $next"
  return 1
}

try_turn() { if is_full 2>/dev/null; then emergency_turn; else scheduled_turn; fi; }
