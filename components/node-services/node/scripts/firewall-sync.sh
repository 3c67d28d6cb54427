#!/usr/bin/env bash
# Usage: firewall-sync.sh open|repair|report|close SETTINGS_FILE
#        firewall-sync.sh admit MEMBER_ADDRESS...
#        firewall-sync.sh follow
# Lets the cluster through firewalld or ufw, where one is on. `follow` keeps the last settings, and
# calls no firewall program unless the rules that they lead to have changed.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
state=$KEELSON/firewall
source "$KEELSON/bin/node/firewall-rules.sh"
source "$KEELSON/bin/node/firewall-ledger.sh"

follow() {
  local stores store rules
  [[ -e $state/settings ]] || return 0
  stores=$(active_stores)
  if [[ -z $stores ]]; then rm -f "$state/applied" && return; fi
  # shellcheck source=/dev/null
  source "$state/settings"
  review_members
  rules=$(wanted_rules)
  [[ $(cat "$state/applied" 2>/dev/null) != "$rules" || $(cat "$state/stores") != "$stores" ]] || return 0
  rm -f "$state/applied"
  for store in $stores; do reconcile "$store" "$rules"; done
  echo "$stores" >"$state/stores"
  echo "$rules" >"$state/applied"
}

open() {
  install_file "$1" "$state/settings"
  follow
}

# A slow host may take that long from here to its join.
admit() {
  grant '2 hours' "$@"
  follow
}

is_intact() {
  local store
  [[ -e $state/applied && $(<"$state/settings") == "$(<"$1")" ]] || return 1
  for store in $(active_stores); do
    load_store "$store"
    [[ -z $(missing_rules "$(<"$state/applied")") ]] || return 1
  done
}

report() {
  if [[ -z $(active_stores) ]]; then return; fi
  if [[ -e $state/lock ]]; then
    exec {lock_descriptor}<"$state/lock"
    # Whoever holds it is bringing the rules up to date.
    flock --shared --nonblock "$lock_descriptor" || return 0
  fi
  is_intact "$1" || fact drift runtime "the firewall lacks rules that the cluster needs" none
}

close() {
  local store
  rm -f "$state"/{settings,applied}
  stop_reviews
  for store in $(active_stores) $(dormant_stores); do reconcile "$store" ''; done
}

if [[ $1 != report ]]; then
  mkdir -p "$state"
  lock "$state/lock"
fi
case $1 in
  repair)
    rm -f "$state/applied"
    open "$2"
    ;;
  open | admit | report | close | follow) "$@" ;;
esac
