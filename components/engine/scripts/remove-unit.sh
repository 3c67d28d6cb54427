#!/usr/bin/env bash
# Usage: remove-unit.sh CLAIM NAME. Takes one Unit off a node that stays; safe to run again.
source "${BASH_SOURCE[0]%/*}/library.sh"
source "$KEELSON/bin/host/removal.sh"
is_claimed_by "$1" && [[ -d $KEELSON/units/$2 ]] || exit 0

lock "$KEELSON/units/$2/lock"
lock "$KEELSON/lock"
remove_unit "$2"
systemctl daemon-reload
