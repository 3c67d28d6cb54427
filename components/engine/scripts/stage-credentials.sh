#!/usr/bin/env bash
# Usage: stage-credentials.sh CLAIM VALID_FROM <BUNDLE
# Stores keys and certificates for the Units to activate.
source "${BASH_SOURCE[0]%/*}/library.sh"
require_claim "$1"

# Certificates are valid from the operator's clock, which may be a little ahead of this one.
has_reached() { (($(date +%s) >= $1)); }
wait_for 60 has_reached "$2" ||
  fail "The clock of $NODE_NAME is too far behind for its new certificates. Synchronise it, then run pulumi up again."

note_pulumi_up
lock "$KEELSON/lock"
require_free_space 0 "$KEELSON"
deliver credentials
find "$KEELSON/credentials" -type d -empty -delete
