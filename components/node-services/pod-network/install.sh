before_release_network() {
  if systemctl --quiet is-failed keelson-network.service 2>/dev/null; then export NETWORK_FAILED_BEFORE=true; fi
  hold_until_checked "$KEELSON/pod-network.lock"
}

after_failed_release_network() { systemctl start keelson-network.service &>/dev/null || true; }
