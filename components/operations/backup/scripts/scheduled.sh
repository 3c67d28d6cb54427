#!/usr/bin/env bash
# Run by a timer on each control-plane host. Each keeps its own snapshots, and the first to have one uploads it.
# shellcheck disable=SC2154 # The driver sets last_failure.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
[[ ! -e $KEELSON/asleep ]] || exit 0
use_driver backup good

back_up() {
  local snapshot
  # The timer makes up for a run that it missed, right after a boot.
  bash "$KEELSON/bin/etcd/ctl.sh" await-ready 2>/dev/null || true
  snapshot=$(bash "$KEELSON/bin/etcd/ctl.sh" snapshot scheduled)
  prune_host "$snapshot"
  update_bucket upload_unless_covered "$snapshot"
}

# The survey reports a failure, since nobody reads this host's journal.
conclude() {
  if (($? == 0)); then rm -f "$last_failure"; else
    printf '%s\n' "${words-}" >&2
    printf '%s\n' "${words-}" >"$last_failure"
  fi
}
trap conclude EXIT
# Not into a file, since the run must be able to make room on a full disk.
words=$(
  set -e
  back_up 2>&1
)
