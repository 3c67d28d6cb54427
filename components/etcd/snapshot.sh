# shellcheck shell=bash
# The snapshots that precede risky changes.
# shellcheck source=components/etcd/client.sh
source "$KEELSON/bin/etcd/client.sh"
snapshots=$BACKUPS/snapshots
kept_snapshots=5

save_snapshot() {
  local url
  for url in "$client_url" ${OTHER_ENDPOINTS//,/ }; do
    is_member_ready "$url" && ask "$url" snapshot save --command-timeout 600s "$1" &&
      "$tools/etcdutl" snapshot status "$1" && return
  done
  return 1
}

# snapshot_before CHANGE
snapshot_before() {
  local partial=$snapshots/.partial
  make_backups_folder
  mkdir -p "$snapshots"
  # Several steps of one run may ask for it.
  [[ -z $(find "$snapshots" -name "*-before-$1.db" -mmin -5) ]] || return 0
  if ! wait_for 30 save_snapshot "$partial"; then
    rm -f "$partial"*
    fail "Could not save a snapshot of etcd in $snapshots on $NODE_NAME. Check etcd's health and the free disk space."
  fi
  mv "$partial" "$snapshots/$(date -u +%Y%m%dT%H%M%SZ)-before-$1.db"
  printf '%s\n' "$snapshots"/*-before-*.db | head -n "-$kept_snapshots" | xargs --no-run-if-empty rm
}
