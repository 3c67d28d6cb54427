#!/usr/bin/env bash
# Run by teardown.sh once Keelson's containerd and its files are gone.
# shellcheck source=components/engine/scripts/library.sh
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
# shellcheck source=components/node-services/node/scripts/take-over.sh
source "$KEELSON/bin/node/take-over.sh"

give_back
