#!/usr/bin/env bash
# Usage: teardown.sh CLAIM. Removes the node from its host; safe to run again after a failure.
# shellcheck source=components/engine/scripts/library.sh
source "${BASH_SOURCE[0]%/*}/library.sh"
# shellcheck source=components/engine/scripts/removal.sh
source "$KEELSON/bin/host/removal.sh"
# The host may have been reinstalled as another node since.
is_claimed_by "$1" || exit 0

# run_scripts NAME: those of each feature that has one.
run_scripts() {
  local script
  for script in "$KEELSON"/bin/*/"$1"; do
    if [[ -e $script ]]; then bash "$script"; fi
  done
}

# A detached change may still be running.
for folder in "$KEELSON"/units/*; do lock "$folder/lock"; done
lock "$KEELSON/lock"

# Clients move on before the API server goes.
remove_unit floating-address
run_scripts withdraw.sh
# The kubelet would restart pods, and pods use what the other Units hold.
remove_unit kubelet
remove_unit runtime
for folder in "$KEELSON"/units/*; do
  if [[ ${folder##*/} != scripts ]]; then remove_unit "${folder##*/}"; fi
done
run_scripts leave.sh
for folder in /etc/kubernetes /etc/containerd /etc/cni /opt/cni; do
  if [[ -d $folder ]]; then find "$folder" -xdev -type d -empty -delete 2>/dev/null || true; fi
done
systemctl daemon-reload

rm "$KEELSON/claim"
rm -rf "$KEELSON"
