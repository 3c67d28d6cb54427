#!/usr/bin/env bash
# Run by teardown.sh once Keelson's containerd and its files are gone.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/node/take-over.sh"

give_back
