# The driver of the pod network.
source "$KEELSON/bin/network/overlay.sh"
source "$KEELSON/bin/host/pod-checks.sh"
source "$KEELSON/bin/network/drift.sh"
service=keelson-network.service timer=keelson-network.timer

healthy() { systemctl --quiet is-active "$timer" && is_overlay_present; }

# The network is the last thing that a new node waits for.
started() {
  healthy && read_api "nodes/$NODE_NAME" |
    jq --exit-status --raw-output '.status.conditions[] | select(.type == "Ready") | .message, .status == "True"'
}

reload() { wait_for 60 bash "$KEELSON/bin/network/sync.sh" --refresh; }

restart() {
  # NetworkManager must have read which devices are ours before they appear.
  systemctl try-reload-or-restart NetworkManager 2>/dev/null || true
  reload
  enable_units "$service" "$timer"
  systemctl restart "$timer"
}

packets_fit_the_link() {
  local largest device
  device=$(cluster_device)
  largest=$(<"/sys/class/net/$device/mtu")
  if [[ $ROUTING == vxlan ]]; then largest=$((largest - vxlan_overhead)); fi
  ((${POD_MTU:-0} <= largest)) || fail "network.mtu is $POD_MTU, and $device on $NODE_NAME carries pods' packets of at most $largest."
}

# Learning of other nodes changes nothing for the pods here, and sync.sh checks the routes itself.
checks() {
  if has_effect restart || changes_path "$KEELSON/settings/"; then echo packets_fit_the_link && pod_checks; fi
}

run_own_scripts() { bash "$KEELSON/bin/network/sync.sh" || ${NETWORK_FAILED_BEFORE-false}; }

release_checks() { pod_checks; }

revive() { restart; }

logs() { journalctl --quiet --unit "$service" --lines 20 --output cat; }

remove() {
  systemctl --quiet disable --now "$timer" "$service" 2>/dev/null || true
  remove_overlay
}
