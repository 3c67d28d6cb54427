#!/usr/bin/env bash
# Usage: unit-health.sh NAME. Tells the survey how an applied Unit is doing; changes nothing.
# shellcheck source=components/host/library.sh
source "${BASH_SOURCE[0]%/*}/library.sh"
use_driver "$1" good
export is_healthy=false
if has_expired "$1"; then
  fact ailment "$1" "has an expired certificate"
# An election can fail one check on every host at once, and what is down restarts without waiting its turn.
# The first try is in this shell, so that `report` can use what it learns.
elif { healthy || wait_for 5 healthy; } >/dev/null 2>&1; then
  is_healthy=true
elif is_serving >/dev/null; then
  fact drift "$1" "$1 does not run from Keelson's files"
else
  fact ailment "$1" "$(ailment)"
fi
report
