# Jobs on systemd timers. Their files belong to a Unit while the feature is on.
systemd_units=/etc/systemd/system

# `systemctl disable` needs the job's files, which may be gone.
stop_jobs() {
  local job
  for job; do
    systemctl stop "$job.timer" "$job.service" 2>/dev/null || true
    systemctl reset-failed "$job.service" 2>/dev/null || true
    rm -f "$systemd_units"/*.target.wants/"$job".{timer,service} "/var/lib/systemd/timers/stamp-$job.timer"
  done
}

# apply_timers JOB...
apply_timers() {
  local job timers=()
  for job; do
    if [[ -e $systemd_units/$job.timer ]]; then timers+=("$job.timer"); else stop_jobs "$job"; fi
  done
  if ((${#timers[@]})); then
    enable_units "${timers[@]}"
    systemctl restart "${timers[@]}"
  else
    systemctl daemon-reload
  fi
}
