# shellcheck shell=bash
# The timers that start defragment.sh. They are files of the member's Unit while the feature is on.
jobs=(keelson-etcd-defrag keelson-etcd-alarm)
systemd_units=/etc/systemd/system

# `systemctl disable` needs the timer's file, which may be gone.
stop_job() {
  systemctl stop "$1.timer" "$1.service" 2>/dev/null || true
  systemctl reset-failed "$1.service" 2>/dev/null || true
  rm -f "$systemd_units"/*.target.wants/"$1".{timer,service}
}

apply_timers() {
  local job
  systemctl daemon-reload
  for job in "${jobs[@]}"; do
    if [[ -e $systemd_units/$job.timer ]]; then
      systemctl --quiet enable "$job.timer"
      systemctl restart "$job.timer"
    else
      stop_job "$job"
    fi
  done
}

remove_timers() {
  local job
  for job in "${jobs[@]}"; do stop_job "$job"; done
}
