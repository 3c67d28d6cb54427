#!/usr/bin/env bash
# Usage: receive-trial.sh CLAIM NAME SCRIPT <REQUEST
# Runs a feature's trial detached from SSH, so that a cut connection cannot keep it from going back.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
require_claim "$1"
folder=$KEELSON/trials/$2
mkdir -p "$folder"
lock "$folder/lock"
cat >"$folder/request"
detach "$folder/log" "$3" "$folder"
