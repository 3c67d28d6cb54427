#!/usr/bin/env bash
# Usage: size-requests.sh UNIT
# Fills in the requests that the staged manifest of a static pod leaves to the host.
# shellcheck disable=SC2154 # The sourced scripts set the amounts and paths.
# shellcheck source=components/engine/scripts/library.sh
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
# shellcheck source=components/cluster/scripts/drain.sh
source "$KEELSON/bin/host/drain.sh"
# shellcheck source=components/node-services/node/scripts/allocatable.sh
source "$KEELSON/bin/node/allocatable.sh"
# shellcheck source=components/node-services/node/scripts/host-size.sh
source "$KEELSON/bin/node/host-size.sh"
next=$KEELSON/units/$1/next/files/etc/kubernetes/manifests/$1.yaml
good=$KEELSON/units/$1/good/files/etc/kubernetes/manifests/$1.yaml
room=''

has_new_image() { [[ $(grep ' image: ' "$good") != "$(grep ' image: ' "$next")" ]]; }

measure_host
for key in cpu memory; do
  is_sized "$next" "$key" || continue
  size_for "$1/$key"
  read_amount "$good" "$key"
  if [[ ! -e $good ]]; then
    :
  elif is_sized "$good" "$key" && ! has_new_image; then
    # Another amount would be a restart that no preview showed, unless the host is too small to run this one.
    if ((present <= amount)) || [[ -n $(crictl ps --quiet --name "^$1$") ]]; then amount=$present; fi
  elif ((amount > present)); then
    # The kubelet would end other pods to make room.
    : "${room:=$(room_under "$applied_kubelet_files")}"
    fit_amount "$present" "$(jq ".$key" <<<"$room")"
  fi
  write_amount "$next" "$key"
done
