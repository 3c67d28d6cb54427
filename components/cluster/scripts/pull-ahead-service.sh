# Runs pull-ahead.sh in the background.

stop_pulling_ahead() { systemctl stop keelson-pull-ahead 2>/dev/null || true; }

# start_pulling_ahead [--all]
start_pulling_ahead() {
  stop_pulling_ahead
  systemd-run --quiet --collect --no-block --unit keelson-pull-ahead bash "$KEELSON/bin/host/pull-ahead.sh" "$@" || true
}
