#!/usr/bin/env bash
# Usage: receive.sh CLAIM <SNAPSHOT. Keeps a snapshot from the operator's machine for check.sh.
source "${BASH_SOURCE[0]%/*}/requests.sh"
require_claim "$1"
make_backups_folder
cat >"$received" || fail "Could not write $received on $NODE_NAME. Free some space there."
