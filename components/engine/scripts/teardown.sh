#!/usr/bin/env bash
# Usage: teardown.sh CLAIM. Removes the node from its host; safe to run again after a failure.
source "${BASH_SOURCE[0]%/*}/library.sh"
source "$KEELSON/bin/host/removal.sh"
# The host may have been reinstalled as another node since.
is_claimed_by "$1" || exit 0

# A detached change may still be running.
for folder in "$KEELSON"/units/*; do lock "$folder/lock"; done
lock "$KEELSON/lock"

run_scripts stop-traffic.sh
run_scripts withdraw.sh
run_scripts stop-pods.sh
for folder in "$KEELSON"/units/*; do
  if [[ ${folder##*/} != scripts ]]; then remove_unit "${folder##*/}"; fi
done
run_scripts leave.sh
run_scripts remove-folders.sh
systemctl daemon-reload

rm "$KEELSON/claim"
rm -rf "$KEELSON"
