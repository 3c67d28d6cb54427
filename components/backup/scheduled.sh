#!/usr/bin/env bash
# Run by a timer on each control-plane host. Each keeps its own snapshots; the leader's are uploaded.
# shellcheck disable=SC2154 # The drivers set them.
# shellcheck source=components/host/library.sh
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
[[ ! -e $KEELSON/asleep ]] || exit 0
use_driver backup good

back_up() {
  use_driver etcd good
  # The timer makes up for a run that it missed, right after a boot.
  wait_for 300 ready_endpoint 2>/dev/null || true
  take_snapshot scheduled
  keep_newest "$KEEP" scheduled
  if is_leader; then upload "$snapshot" scheduled; fi
}

# The survey reports a failure, since nobody reads this host's journal.
conclude() {
  if (($? == 0)); then rm -f "$last_failure" "$last_failure.new"; else
    cat "$last_failure.new"
    mv "$last_failure.new" "$last_failure"
  fi
}
trap conclude EXIT
back_up 2>"$last_failure.new"
