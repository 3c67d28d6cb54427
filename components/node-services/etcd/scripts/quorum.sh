# Lets the other members carry on without this one.
source "$KEELSON/bin/etcd/handover.sh"

# Prints the ID of another healthy voter, if there is one. Fails unless the others hold quorum.
next_leader() {
  local list id url is_learner successor='' voters=0 healthy=0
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
  ((voters == 1 || healthy > voters / 2)) && echo "$successor"
}

others_hold_quorum() { next_leader >/dev/null; }

# Stopping a leader stalls writes until the next election; etcd's own handover is not reliable.
hand_over_leadership() {
  local successor
  successor=$(next_leader) || return 1
  if [[ -n $successor ]] && is_leader; then hand_over "$successor"; fi
}
