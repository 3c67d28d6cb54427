#!/usr/bin/env bash
# Usage: sync.sh [--refresh]
# Sets up this node's share of the pod network. It runs at boot and on a timer, since other
# software removes routes, and works from a cached node list, so that it needs no API then.
# The firewall follows that list.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/network/overlay.sh"
# shellcheck source=/dev/null
source "$KEELSON/settings/pod-network.env"
lock "$KEELSON/pod-network.lock"

if [[ ${1-} == --refresh ]]; then
  refresh_nodes
  apply_overlay
else
  apply_overlay
  if [[ -z $(find "$nodes" -mmin -5) ]] && refresh_nodes; then apply_overlay; fi
fi
bash "$KEELSON/bin/node/firewall-sync.sh" follow
require_routes
