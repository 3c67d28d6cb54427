#!/usr/bin/env bash
# Run by teardown.sh before the other Units go, since pods use what those hold.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/removal.sh"

# The kubelet would restart pods.
remove_unit kubelet
remove_unit runtime
