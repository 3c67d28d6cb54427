#!/usr/bin/env bash
# Usage: defragment.sh [--if-full]
# Shrinks this member's database. Timers start it on all members at once, and they take turns.
# Settings: MINIMUM_GAIN.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
[[ ! -e $KEELSON/asleep ]] || exit 0
use_driver etcd good
source "$KEELSON/bin/etcd/defragmentation.sh"

if [[ ${1-} == --if-full ]] && ! is_full; then exit; fi
trap release_lock EXIT

# A member does not answer while it defragments, and a Unit would restart it for that.
exec {host_lock}>"$KEELSON/lock"
deadline=$((SECONDS + 1800))
until { flock --nonblock "$host_lock" || postpone "a Unit is changing this host"; } && try_turn; do
  flock --unlock "$host_lock"
  release_lock
  ((SECONDS < deadline)) || fail "Gave up after 30 minutes of waiting."
  sleep 1
done
