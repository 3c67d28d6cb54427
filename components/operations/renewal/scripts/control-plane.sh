#!/usr/bin/env bash
# One check by a control-plane host: renews its own leaves, a worker's, and those in Secrets.
source "${BASH_SOURCE[0]%/*}/activate.sh"
source "$KEELSON/bin/renewal/sign.sh"
source "$KEELSON/bin/renewal/lease.sh"
source "$KEELSON/bin/renewal/requests.sh"
source "$KEELSON/bin/renewal/secrets.sh"

has_left() { [[ $(look_up /api/v1/nodes "$NODE_NAME" 2>/dev/null) == null ]]; }

renew_own_leaves() {
  local unit left window outcome
  for unit in "${renewing_units[@]}"; do
    is_due "$unit" || continue
    read -r left window < <(timing_of_unit "$unit")
    if has_left; then
      note_failure "$(failure_file "$unit")" "$unit" "the cluster has no Node $NODE_NAME"
    # What has expired is down already, and the Lease may be out of reach because of it.
    elif ((left <= 0)) || take_lease "$window"; then
      renew_unit outcome "$unit"
      if ((outcome == postponed)); then break; fi
    fi
  done
  release_lease
}

[[ -d $authorities && ! -e $KEELSON/asleep ]] || exit 0
begin_check
renew_own_leaves
# Until its roster is applied, the admin may have no rights yet.
is_applied roster || exit 0
attempt _ serve_one_worker
attempt _ renew_secrets
