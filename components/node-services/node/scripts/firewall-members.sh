# shellcheck shell=bash
# Who may reach etcd. A member that joins needs that before this host's settings list it, and one
# that leaves needs it after, until its teardown. So each has a pass: a file whose time is its end.
passes=$KEELSON/firewall/members
reviews=keelson-firewall

member_addresses() { if [[ -d $passes ]]; then ls "$passes"; fi; }

# grant DURATION ADDRESS...
grant() {
  local address
  mkdir -p "$passes"
  for address in "${@:2}"; do touch --date "$1" "$passes/$address"; done
}

# outlasts DURATION ADDRESS
outlasts() { [[ -n $(find "$passes/$2" -newermt "$1") ]]; }

addresses_in() { grep -oE '[0-9]+(\.[0-9]+){3}' || true; }

# shellcheck disable=SC2154 # The driver sets it.
list_members() (use_driver etcd good && members "$client_url" --consistency s 2>/dev/null)

# Whoever is a member has a pass, since no run tells one that leaves of the one that replaces it.
renew_passes() {
  local address list
  is_applied etcd || return 0
  if list=$(list_members); then
    for address in $(grep -oE '//[0-9.]+:' <<<"$list" | addresses_in); do grant '1 minute' "$address"; done
  else
    # A member that cannot say who the others are must not shut any of them out.
    for address in $(member_addresses); do outlasts '1 minute' "$address" || grant '1 minute' "$address"; done
  fi
}

review_members() {
  [[ -n ${CONTROL_PLANE-} ]] || return 0
  local address listed has_guests=false
  read -ra listed <<<"$CONTROL_PLANE $(applied_setting etcd OTHER_ENDPOINTS 2>/dev/null | addresses_in | paste -s -d ' ')"
  grant '1 minute' "${listed[@]}"
  renew_passes
  for address in $(member_addresses); do
    [[ " $CONTROL_PLANE " != *" $address "* ]] || continue
    if outlasts now "$address"; then has_guests=true; else rm "$passes/$address"; fi
  done
  # Keelson's own pod network has a timer that comes by anyway.
  [[ ${POD_NETWORK-} == none ]] || return 0
  if $has_guests; then start_reviews; else stop_reviews; fi
}

start_reviews() {
  systemctl --quiet is-active "$reviews.timer" ||
    systemd-run --quiet --collect --unit "$reviews" --on-active 15 --on-unit-inactive 15 --timer-property AccuracySec=1 \
      --property LogLevelMax=notice --property SyslogLevel=notice bash "$KEELSON/bin/node/firewall-sync.sh" follow
}

stop_reviews() { systemctl stop "$reviews.timer" 2>/dev/null || true; }
