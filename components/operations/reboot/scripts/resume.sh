#!/usr/bin/env bash
# Usage: resume.sh CLAIM REQUEST. Puts a node back into service after reboot.sh.
source "${BASH_SOURCE[0]%/*}/requests.sh"
source "$KEELSON/bin/host/own-drain.sh"
require_claim "$1"
is_pending "$2" || exit 0

has_given_up() { ! systemctl --quiet is-active keelson-reboot; }
wait_for 400 has_given_up
lock "$folder/lock"

if [[ -e $same_boot ]]; then
  systemctl start kubelet
  uncordon_if_drained || echo "$NODE_NAME is still cordoned."
  fail "$NODE_NAME did not reboot, and its kubelet runs again. See journalctl -u keelson-reboot and systemd-inhibit there."
fi

stays_cordoned="It is still cordoned, and no later node is rebooted. Repair it, then run pulumi up again."
while read -r unit; do
  # Its own Unit comes after this script.
  if [[ $unit == pod-network ]] && ! wait_for 30 is_up "$unit"; then call_driver "$unit" revive </dev/null || true; fi
  wait_for 300 is_up "$unit" </dev/null && continue
  echo "$unit on $NODE_NAME is not healthy after the reboot. Its last log lines:"
  call_driver "$unit" logs 2>&1 | redact | tail -n 20 || true
  fail "$stays_cordoned"
done <"$were_up"
wait_for 120 is_ready_for_pods || fail "$stays_cordoned"
uncordon_if_drained || fail "Could not uncordon $NODE_NAME. Run pulumi up again."
mark_done "$2"
