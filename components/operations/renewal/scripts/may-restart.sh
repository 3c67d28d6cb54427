#!/usr/bin/env bash
# Usage: may-restart.sh UNIT. Fails if a hibernation, a restore or a person has stopped it.
source "${BASH_SOURCE[0]%/*}/../host/base.sh"
manifest=/etc/kubernetes/manifests/$1.yaml

[[ ! -e $KEELSON/asleep && (-e $manifest || ! -e $KEELSON/units/$1/good/files$manifest) ]] &&
  [[ $(systemctl show --property ActiveState --value kubelet) != inactive ]]
