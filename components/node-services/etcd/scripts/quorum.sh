# shellcheck shell=bash
# Lets the other members carry on without this one.
# shellcheck source=components/node-services/etcd/scripts/handover.sh
source "$KEELSON/bin/etcd/handover.sh"

# Also sets successor to the ID of another healthy voter.
others_hold_quorum() {
  local list id url is_learner voters=0 healthy=0
  list=$(members "$client_url") || { [[ -n ${OTHER_ENDPOINTS-} ]] && list=$(members "$OTHER_ENDPOINTS"); } || return 1
  while read -r id _ _ _ url is_learner; do
    [[ $is_learner == false ]] || continue
    voters=$((voters + 1))
    # `endpoint health` fails on a full database, and would so refuse the edit that raises the quota.
    if [[ $url != "$client_url" ]] && ask "$url" get health >/dev/null; then
      healthy=$((healthy + 1)) successor=$id
    fi
  done <<<"$list"
  # A lone member has nobody to wait for.
  ((voters == 1 || healthy > voters / 2))
}

# Stopping a leader stalls writes until the next election; etcd's own handover is not reliable.
step_aside() {
  local successor=''
  others_hold_quorum || return 1
  if [[ -n $successor ]] && is_leader; then hand_over "$successor"; fi
}
