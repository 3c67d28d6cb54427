# Who may reach etcd. A member that joins needs that before this host's settings list it, and one
# that leaves needs it after, until its teardown. So each has an admission: a file whose time is its end.
admissions=$KEELSON/firewall/members
reviews=keelson-firewall

member_addresses() { if [[ -d $admissions ]]; then ls "$admissions"; fi; }

# grant DURATION ADDRESS...
grant() {
  local address
  mkdir -p "$admissions"
  for address in "${@:2}"; do touch --date "$1" "$admissions/$address"; done
}

# outlasts DURATION ADDRESS
outlasts() { [[ -n $(find "$admissions/$2" -newermt "$1") ]]; }

addresses_in() { grep -oE '[0-9]+(\.[0-9]+){3}' || true; }

# Every member is admitted, since no run tells a leaving member about the one that replaces it.
renew_admissions() {
  local address list
  is_applied etcd || return 0
  if list=$(bash "$KEELSON/bin/etcd/ctl.sh" members 2>/dev/null); then
    for address in $(grep -oE '//[0-9.]+:' <<<"$list" | addresses_in); do grant '1 minute' "$address"; done
  else
    # A member that cannot say who the others are must not shut any of them out.
    for address in $(member_addresses); do outlasts '1 minute' "$address" || grant '1 minute' "$address"; done
  fi
}

review_members() {
  [[ -n ${CONTROL_PLANE-} ]] || return 0
  local address listed has_unlisted=false
  read -ra listed <<<"$CONTROL_PLANE $(applied_setting etcd OTHER_ENDPOINTS 2>/dev/null | addresses_in | paste -s -d ' ')"
  grant '1 minute' "${listed[@]}"
  renew_admissions
  for address in $(member_addresses); do
    [[ " $CONTROL_PLANE " != *" $address "* ]] || continue
    if outlasts now "$address"; then has_unlisted=true; else rm "$admissions/$address"; fi
  done
  # Keelson's own pod network has a timer that runs this anyway.
  [[ ${POD_NETWORK-} == none ]] || return 0
  if $has_unlisted; then start_reviews; else stop_reviews; fi
}

start_reviews() {
  systemctl --quiet is-active "$reviews.timer" ||
    systemd-run --quiet --collect --unit "$reviews" --on-active 15 --on-unit-inactive 15 --timer-property AccuracySec=1 \
      --property LogLevelMax=notice --property SyslogLevel=notice bash "$KEELSON/bin/node/firewall-sync.sh" follow
}

stop_reviews() { systemctl stop "$reviews.timer" 2>/dev/null || true; }
