#!/usr/bin/env bash
# Run first by teardown.sh, so that clients move on before the API server goes.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/removal.sh"

remove_unit floating-address
