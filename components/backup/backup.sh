# shellcheck shell=bash
# The driver of the timer that takes snapshots. Settings: KEEP; with a bucket, S3_KEEP and those of s3.sh.
# shellcheck source=components/backup/s3.sh
source "$KEELSON/bin/backup/s3.sh"
# shellcheck source=components/host/timers.sh
source "$KEELSON/bin/host/timers.sh"
# shellcheck source=components/host/systemd-drift.sh
source "$KEELSON/bin/host/systemd-drift.sh"
S3_CREDENTIALS=$SET/files
job=keelson-backup
last_failure=$KEELSON/units/backup/failure

# bucket_of SET: all that decides whether the bucket can be used.
bucket_of() { grep -sh '^S3_' "$1/files$KEELSON/settings/backup.env" && cat "$1/files$KEELSON/s3"/*; }

try_bucket() {
  local probe=$KEELSON/units/backup/probe-$NODE_NAME
  echo probe >"$probe"
  s3_upload "$probe" && s3_download "${probe##*/}" "$probe" && s3_list >/dev/null && s3_delete "${probe##*/}"
}

# Only new settings are tried, so that an outage of the bucket holds up no other change.
prepare() {
  repair_systemd_drift "$job.timer"
  [[ -n ${S3_ORIGIN-} && $(bucket_of "$SET") != "$(bucket_of "${SET%/*}/good")" ]] || return 0
  wait_for 10 try_bucket || fail "Check backup.s3, and that its key may put, get, list and delete objects."
}

ailment() { echo "has no running timer"; }

healthy() { [[ ! -e $SET/files$systemd_units/$job.timer ]] || systemctl --quiet is-active "$job.timer"; }

restart() {
  apply_timers "$job"
  rm -f "$last_failure"
}

reload() { restart; }

revive() { restart; }

remove() { stop_jobs "$job"; }

report() {
  if ${is_healthy-false}; then systemd_drift "$job.timer" | report_drift; fi
  if [[ -s $last_failure ]]; then fact warning "the last scheduled snapshot failed: $(tail -n 2 "$last_failure" | paste -s -d ' ')"; fi
}

# upload SNAPSHOT LABEL
upload() {
  [[ -n ${S3_ORIGIN-} ]] || return 0
  wait_for 30 s3_upload "$1" && wait_for 30 s3_keep_newest "$S3_KEEP" "$2" && return
  echo "The snapshot is on $NODE_NAME, but the bucket could not be brought up to date. Check backup.s3." >&2
  return 1
}
