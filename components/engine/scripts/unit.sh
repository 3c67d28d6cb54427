#!/usr/bin/env bash
# Usage: unit.sh CLAIM NAME [CREDENTIALS_FINGERPRINT] <BUNDLE
# Receives a Unit's files, then converges it detached from SSH, so that a cut connection cannot
# leave it half changed.
source "${BASH_SOURCE[0]%/*}/library.sh"
require_claim "$1"
folder=$KEELSON/units/$2
require_free_space 0 "$KEELSON"
mkdir -p "$folder"
lock "$folder/lock"
digest=$(set -e && receive "$folder")
detach "$folder/log" host/converge.sh "$2" "$digest" "${3-}"
