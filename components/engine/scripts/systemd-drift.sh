# Finds and repairs a Unit's timers and helper services that were stopped or disabled.

# systemd_drift NAME...: a line "NAME was stopped" or "NAME was disabled" for each fault, among the
# systemd units that the last good set has. One whose start is queued, as at boot, is not stopped.
systemd_drift() {
  local name names=()
  for name; do
    if [[ -e $KEELSON/units/$UNIT/good/files/etc/systemd/system/$name ]]; then names+=("$name"); fi
  done
  ((${#names[@]})) || return 0
  systemctl show --property Id,ActiveState,UnitFileState,Job,Type "${names[@]}" | awk -v RS= -F '\n' '{
    split("", unit)
    for (i = 1; i <= NF; i++) { split($i, pair, "="); unit[pair[1]] = pair[2] }
    if (unit["ActiveState"] ~ /^(inactive|failed)$/ && !(unit["Job"] + 0) && unit["Type"] != "oneshot")
      print unit["Id"], "was stopped"
    if (unit["UnitFileState"] == "disabled") print unit["Id"], "was disabled"
  }'
}

# repair_systemd_drift NAME...: a file that is missing comes back with the swap, which starts it too.
repair_systemd_drift() {
  local name fault
  while read -r name _ fault; do
    [[ -f /etc/systemd/system/$name ]] || continue
    if [[ $fault == disabled ]]; then
      enable_units "$name"
    else
      systemctl reset-failed "$name" 2>/dev/null || true
      systemctl start "$name"
    fi
  done < <(systemd_drift "$@")
}

# report_drift <LINES: for faults whose repair restarts no process.
report_drift() {
  local line
  while read -r line; do fact drift "$UNIT" "$line" none; done
}
