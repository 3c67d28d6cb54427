#!/usr/bin/env bash
# Usage: ctl.sh COMMAND ARGUMENT... All that other features may ask of this host's etcd member.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
use_driver etcd good

# shellcheck disable=SC2154 # The driver sets client_url.
case $1 in
  etcdctl) ask "$client_url" "${@:2}" ;;
  members) members "$client_url" --consistency s ;;
  await-ready) wait_for 300 ready_endpoint ;;
  # LABEL. Prints its path.
  snapshot) take_snapshot "$2" ;;
  # LABEL COUNT
  snapshot-keeping) take_snapshot_keeping "$2" "$3" "$2" ;;
  snapshot-before) snapshot_before "$2" ;;
  publish-sealed-keys) wait_for 60 publish_sealed_keys "$client_url" ;;
  # The client URLs of the members that stay.
  announce-members) wait_for 60 strictly announce_members "$2" || fail "Could not bring etcd's members in line with the stack file." ;;
  remove-dead-members) require_no_dead_members ;;
  *) fail "etcd/ctl.sh has no command $1." ;;
esac
