#!/usr/bin/env bash
# Usage: converge.sh NAME DIGEST CREDENTIALS_FINGERPRINT
# Takes a Unit to its staged files and a healthy process, or else back to its last good files.
# shellcheck source=components/host/library.sh
source "${BASH_SOURCE[0]%/*}/library.sh"
name=$1 digest=$2 fingerprint=$3
folder=$KEELSON/units/$name

add_credentials() {
  local delivered=$KEELSON/credentials/$fingerprint path mode
  [[ -d $delivered ]] || fail "The credentials of $name are not on the host. Run pulumi up again."
  find "$delivered" -type f -printf '/%P %m\n' | sort | while read -r path mode; do
    add_file "$folder/next" "$delivered$path" "$path" "$mode" restart
  done
  note_expiries "$folder/next"
}

# The effects of all that differs. Units share some files, so the last good set counts as well.
pending_effects() {
  if [[ -e $folder/swapping ]] || is_disturbed; then echo restart; fi
  {
    differences "$folder/next"
    differences "$folder/next" "$folder/good/files"
    leftovers "$folder" "$folder/next"
  } | cut -d ' ' -f 3
}

await() {
  local deadline=$((SECONDS + $(patience))) polls=0 start
  until start=${EPOCHREALTIME-} && "$1" >"$folder/observation" 2>&1; do
    # Asking the runtime costs the processor time that a starting process needs.
    if ((SECONDS >= deadline)) || { ((++polls % 4 == 0)) && crashing; }; then
      cat "$folder/observation"
      return 1
    fi
    pause_after "$start"
  done
}

# activate SET ACTION CONDITION
activate() {
  use_driver "$name" "$1"
  before_swap
  # Units that share the host have files in common too.
  (
    lock "$KEELSON/swap.lock"
    swap "$folder" "$SET"
  )
  "$2"
  # Units that were down start side by side; a healthy one keeps its hold on the host.
  if ! $was_up; then flock --unlock "$lock_descriptor"; fi
  await "$3"
  if $was_up; then await is_back; fi
}

# attempt COMMAND...: sets $succeeded. Inside `if`, bash would ignore the command's own failures.
attempt() {
  set +e
  (
    set -e
    "$@"
  )
  # shellcheck disable=SC2181
  if (($? == 0)); then succeeded=true; else succeeded=false; fi
  set -e
}

stop_unchanged() { fail "$name on $NODE_NAME was left as it was: $1."; }

# What was down may be what the API waits for, so an old cordon must not stop the run then.
reopen_node() {
  if ! reopen && $was_up; then fail "$NODE_NAME is still cordoned; the next pulumi up lifts that."; fi
}

roll_back() {
  echo "$name on $NODE_NAME did not become healthy. Its last log lines:"
  logs 2>&1 | redact | tail -n 20 || true
  is_applied "$name" || fail "It has never been healthy here, so the new files are still in place."
  flock "$lock_descriptor"
  attempt activate good restart "$condition"
  $succeeded || fail "Its last good files are back, but it is NOT healthy with those either."
  rm "$folder/swapping"
  fail "Its last good files are back, and it is running with them."
}

if [[ -n $fingerprint ]]; then add_credentials; fi
use_driver "$name" next
was_up=false condition=started
trap reopen_node EXIT
attempt prepare
$succeeded || stop_unchanged "it could not be prepared"

if shares_host; then lock "$KEELSON/lock" --shared; else lock "$KEELSON/lock"; fi
effects=$(pending_effects)
# One slow answer must not make a healthy process look down.
if is_applied "$name" && ! has_expired "$name" && wait_for 3 is_up "$name"; then was_up=true condition=healthy; fi

if [[ -z $effects ]] && ! $was_up; then
  flock --unlock "$lock_descriptor"
  revive || true
  if wait_for 20 started 2>/dev/null; then
    record "$folder" "$digest" "$fingerprint"
    exit
  fi
  flock "$lock_descriptor"
fi

if ! $was_up || [[ $effects == *restart* ]]; then
  action=restart
elif [[ $effects == *reload* ]]; then
  action=reload
else
  action=true
fi

if $was_up && [[ $action == restart ]]; then
  attempt vacate
  $succeeded || stop_unchanged "its node could not be drained"
fi

if is_applied "$name" && [[ $action == restart ]]; then
  attempt gate
  $succeeded || stop_unchanged "the cluster cannot spare it now"
fi

if [[ -n $effects ]] || ! $was_up; then
  attempt activate next "$action" "$condition"
  $succeeded || roll_back
fi
record "$folder" "$digest" "$fingerprint"
