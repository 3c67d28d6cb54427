# shellcheck shell=bash
# The driver of the pod network.
# shellcheck source=components/network/overlay.sh
source "$KEELSON/bin/network/overlay.sh"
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

revive() { restart; }

logs() { journalctl --quiet --unit "$service" --lines 20 --output cat; }

remove() {
  systemctl --quiet disable --now "$timer" "$service" 2>/dev/null || true
  remove_overlay
}
