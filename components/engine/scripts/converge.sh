#!/usr/bin/env bash
# Usage: converge.sh NAME DIGEST CREDENTIALS_FINGERPRINT [--leaves-only GUARD_SCRIPT]
# Takes a Unit to its staged files and a process that does its job, or else back to its last good files.
# With --leaves-only, the staged files are the last good ones with newer leaves, and the script must agree.
source "${BASH_SOURCE[0]%/*}/library.sh"
source "$KEELSON/bin/host/checks.sh"
source "$KEELSON/bin/host/rollback.sh"
source "$KEELSON/bin/host/leaves.sh"
name=$1 digest=$2 fingerprint=$3 is_leaves_only=false preparation=prepare
if [[ ${4-} == --leaves-only ]]; then is_leaves_only=true preparation=prepare_leaves; fi
folder=$KEELSON/units/$name
# Older versions of bash keep here-strings in files, and going back must need no disk.
if [[ -w /run ]]; then TMPDIR=/run; fi
got_worse=3

add_credentials() {
  local delivered=$KEELSON/credentials/$fingerprint path mode
  [[ -d $delivered ]] || fail "The credentials of $name are not on the host. Run pulumi up again."
  find "$delivered" -type f -printf '/%P %m\n' | sort | while read -r path mode; do
    add_file "$folder/next" "$delivered$path" "$path" "$mode" restart
  done
  keep_renewed_leaves "$folder"
}

# The index lines of all that differs. Units share some files, so the last good set counts as well.
pending_changes() {
  if [[ -e $folder/swapping ]] || needs_restart; then echo "- - restart"; fi
  differences "$folder/next"
  differences "$folder/next" "$folder/good/files"
  leftovers "$folder" "$folder/next"
}

await() {
  local deadline=$((SECONDS + $(start_timeout_seconds))) polls=0 start observation
  until start=${EPOCHREALTIME-} && observation=$("$1" 2>&1); do
    # Asking the runtime costs the processor time that a starting process needs.
    if ((SECONDS >= deadline)) || { ((++polls % 4 == 0)) && crashing; }; then
      [[ -z $observation ]] || echo "$observation"
      return 1
    fi
    pause_after "$start"
  done
}

# Units that share the host have files in common too.
with_swap_lock() (
  lock "$KEELSON/swap.lock"
  "$@"
)

# start_process ACTION
start_process() {
  "$1"
  # Units that were down start side by side; a healthy one keeps its hold on the host.
  if ! $was_up; then flock --unlock "$host_lock"; fi
  await "$condition"
  require_checks "$passed" || exit "$got_worse"
  if $was_up; then await is_ready_for_pods; fi
}

activate_next() {
  before_swap
  with_swap_lock swap "$folder" "$SET"
  start_process "$action"
}

activate_good() {
  use_driver "$name" good
  # What it cannot write must not keep the files from going back.
  before_swap || true
  with_swap_lock roll_back_files "$folder"
  start_process restart
}

stop_unchanged() { fail "$name on $NODE_NAME was left as it was: $1."; }

# require_step FAILURE COMMAND...
require_step() {
  local status
  attempt status "${@:2}"
  ((status == 0)) || stop_unchanged "$1"
}

finish() {
  drop_rollback_files "$folder"
  # What was down may be what the API waits for, so an old cordon must not stop the run then.
  if ! uncordon_if_drained && $was_up; then fail "$NODE_NAME is still cordoned; the next pulumi up lifts that."; fi
}

# roll_back STATUS
roll_back() {
  local status verdict="did not become healthy"
  if (($1 == got_worse)); then verdict="runs, but that worked before the change"; fi
  echo "$name on $NODE_NAME $verdict. Its last log lines:"
  logs 2>&1 | redact | tail -n 20 || true
  is_applied "$name" || fail "It has never been healthy here, so the new files are still in place."
  flock "$host_lock"
  attempt status activate_good
  ((status == 0 || status == got_worse)) || fail "Its last good files are back, but it is NOT healthy with those either."
  rm -f "$folder/swapping"
  ((status == 0)) || fail "Its last good files are back, but that fails with those too, so the cause may lie elsewhere."
  fail "Its last good files are back, and it is running with them."
}

accept() {
  drop_rollback_files "$folder"
  record "$folder" "$digest" "$fingerprint"
}

if ! $is_leaves_only; then
  note_pulumi_up
  if [[ -n $fingerprint ]]; then add_credentials; fi
fi
if [[ -n $fingerprint ]]; then note_expiries "$folder"; fi
use_driver "$name" next
was_up=false condition=started health=down passed='' host_lock='' outcome=0
trap finish EXIT
require_step "it could not be prepared" "$preparation"

if shares_host; then lock_as host_lock "$KEELSON/lock" --shared; else lock_as host_lock "$KEELSON/lock"; fi
if $is_leaves_only && ! bash "$KEELSON/bin/$5" "$name"; then stop_unchanged "it has been stopped"; fi
CHANGES=$(pending_changes)
if is_applied "$name" && ! has_expired "$name"; then ask_health health 3 is_up "$name"; fi
# A process that gives no answer may still have clients, so it gets the care of a healthy one.
if [[ $health != down ]]; then was_up=true condition=healthy; fi

if [[ -z $CHANGES && $health == up ]]; then
  accept
  exit
fi
if [[ -z $CHANGES && $health == down ]]; then
  flock --unlock "$host_lock"
  revive || true
  if wait_for 20 started 2>/dev/null; then
    accept
    exit
  fi
  flock "$host_lock"
fi

if [[ $health != up ]] || has_effect restart; then
  action=restart
elif has_effect reload; then
  action=reload
else
  action=true
fi

require_room_for "$folder"
require_step "its last good files could not be kept ready" prepare_rollback "$folder"

# What works now is found out beside the drain, which mostly waits.
exec {passing}< <(if $was_up; then
  wanted=$(checks)
  use_driver "$name" good
  passing_checks "$wanted"
fi 2>/dev/null && echo end)

if $was_up && [[ $action == restart ]]; then
  require_step "its node could not be drained" drain_if_needed
fi

passed=$(cat <&"$passing")
[[ $passed == *end ]] || stop_unchanged "what works on the node could not be found out"
passed=${passed%end} passed=${passed%$'\n'}

if is_applied "$name" && [[ $action == restart ]]; then
  require_step "the cluster cannot spare it now" gate
fi

attempt outcome activate_next
((outcome == 0)) || roll_back "$outcome"
accept
