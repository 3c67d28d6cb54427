#!/usr/bin/env bash
# One look of a control-plane host: renews its own leaves, a worker's, and those in Secrets.
# shellcheck source=components/operations/renewal/scripts/activate.sh
source "${BASH_SOURCE[0]%/*}/activate.sh"
# shellcheck source=components/operations/renewal/scripts/sign.sh
source "$KEELSON/bin/renewal/sign.sh"
# shellcheck source=components/operations/renewal/scripts/lease.sh
source "$KEELSON/bin/renewal/lease.sh"
# shellcheck source=components/operations/renewal/scripts/requests.sh
source "$KEELSON/bin/renewal/requests.sh"
# shellcheck source=components/operations/renewal/scripts/secrets.sh
source "$KEELSON/bin/renewal/secrets.sh"

has_left() { [[ $(look_up /api/v1/nodes "$NODE_NAME" 2>/dev/null) == null ]]; }

# What has expired is down already, and the Lease may be out of reach because of it.
may_restart() { ((left <= 0)) || take_lease; }

renew_own_leaves() {
  local unit
  for unit in "${renewing_units[@]}"; do
    is_due "$unit" || continue
    if has_left; then
      note_failure "$(failure_file "$unit")" "$unit" "the cluster has no Node $NODE_NAME"
    elif may_restart; then
      renew_unit "$unit"
      if $was_postponed; then break; fi
    fi
  done
  release_lease
}

[[ -d $authorities && ! -e $KEELSON/asleep ]] || exit 0
begin_look
renew_own_leaves
# Until its roster is applied, the admin may have no rights yet.
is_applied roster || exit 0
attempt serve_one_worker
attempt renew_secrets
