# The part that drivers of systemd services share. They set SERVICE.

is_running() { systemctl --quiet is-active "$SERVICE" && systemctl --quiet is-enabled "$SERVICE"; }

# Reading every unit file anew is slow. After an unfinished change, systemd may hold any of them.
has_current_unit_files() { ${was_up-false} && ! changes_path /etc/systemd/ && ! changes_path '- ' && is_running; }

restart_service() {
  has_current_unit_files || enable_units "$SERVICE"
  systemctl reset-failed "$SERVICE" 2>/dev/null || true
  systemctl restart "$SERVICE"
}

restart() { restart_service; }

start_service() { systemctl --quiet enable --now "$SERVICE"; }

revive() { start_service; }

crashing() { (($(systemctl show --property NRestarts --value "$SERVICE") >= 2)); }

# A usage text would push the cause out of the last lines; its lines are the indented ones.
logs() { journalctl --quiet --unit "$SERVICE" --lines 1000 --output cat | grep -v '^\s\|^$'; }

stop_service() {
  if systemctl cat "$SERVICE" >/dev/null 2>&1; then systemctl --quiet disable --now "$SERVICE"; fi
}
