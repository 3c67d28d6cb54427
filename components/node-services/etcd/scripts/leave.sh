#!/usr/bin/env bash
# Run by teardown.sh once no pod is left. A founder has data before it has a Unit.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/etcd-client.sh"

set_data_aside
rm -rf "$data"/.{founding,joining,restoring,learner,own-disk} "$tools"
