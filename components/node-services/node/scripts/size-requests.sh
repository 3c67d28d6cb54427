#!/usr/bin/env bash
# Usage: size-requests.sh UNIT
# Fills in the requests that the staged manifest of a static pod leaves to the host.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/drain.sh"
source "$KEELSON/bin/node/allocatable.sh"
source "$KEELSON/bin/node/host-size.sh"
next=$KEELSON/units/$1/next/files/etc/kubernetes/manifests/$1.yaml
good=$KEELSON/units/$1/good/files/etc/kubernetes/manifests/$1.yaml
room=''

has_new_image() { [[ $(grep ' image: ' "$good") != "$(grep ' image: ' "$next")" ]]; }

for key in cpu memory; do
  is_sized "$next" "$key" || continue
  amount=$(size_for "$1/$key") present=$(read_amount "$good" "$key")
  if [[ ! -e $good ]]; then
    :
  elif is_sized "$good" "$key" && ! has_new_image; then
    # Another amount would be a restart that no preview showed, unless the host is too small to run this one.
    if ((present <= amount)) || [[ -n $(crictl ps --quiet --name "^$1$") ]]; then amount=$present; fi
  elif ((amount > present)); then
    # The kubelet would end other pods to make room.
    : "${room:=$(room_under "$applied_kubelet_files")}"
    amount=$(fit_amount "$amount" "$present" "$(jq ".$key" <<<"$room")")
  fi
  write_amount "$next" "$key" "$amount"
done
