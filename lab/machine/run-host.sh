#!/usr/bin/env bash
# Usage: run-host.sh NODE ADDRESS NAMESPACE NAME DISK IMAGE PUBLIC_KEY_FILE CGROUP...
# A host's daemon: boots it, and again whenever it asks for a reboot. One process lasts through all
# of that, so whoever kills its group cannot be overtaken by the next boot.
set -euo pipefail

node=$1 address=$2 namespace=$3 name=$4 disk=$5 image=$6 public_key_file=$7
cgroups=("${@:8}")
here=$(dirname "$0")
mark=$disk/upper/.lab-reboot # See install-host.sh.

while :; do
  rm -f "$mark"
  nsenter --net="$namespace" -- unshare --pid --fork --kill-child \
    bash "$here/confine-host.sh" "$name" "$disk" "$image" "$public_key_file" "${cgroups[@]}" ||
    echo "The host's init exited with $?."
  [[ -e $mark ]] || break
  echo "Rebooting."
  renewed=$("$node" "$here/../renew-slot.ts" "$name" "$address")
  mapfile -t cgroups <<<"$renewed"
done
