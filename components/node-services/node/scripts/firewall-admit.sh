#!/usr/bin/env bash
# Usage: firewall-admit.sh CLAIM ADDRESSES. Lets members that join or leave reach this one's etcd.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
require_claim "$1"
read -ra addresses <<<"$2"
detach "$KEELSON/firewall.log" node/firewall-sync.sh admit "${addresses[@]}"
