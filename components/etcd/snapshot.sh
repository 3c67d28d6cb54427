# shellcheck shell=bash
# The snapshots that precede risky changes.
# shellcheck source=components/etcd/client.sh
source "$KEELSON/bin/etcd/client.sh"
snapshots=$BACKUPS/snapshots
kept_snapshots=5

ready_endpoint() {
  local url
  for url in "$client_url" ${OTHER_ENDPOINTS//,/ }; do
    if is_member_ready "$url"; then echo "$url" && return; fi
  done
  return 1
}

save_snapshot() {
  local url
  url=$(ready_endpoint) && ask "$url" snapshot save --command-timeout 600s "$1" && "$tools/etcdutl" snapshot status "$1"
}

# The disk may be etcd's own, which must not fill up.
require_room_for_snapshot() {
  local size free
  size=$(stat -c %s "$data/member/snap/db" 2>/dev/null) || size=0
  free=$(df --block-size 1 --output=avail "$snapshots" | tail -n 1)
  ((free > 2 * size + (256 << 20))) ||
    fail "$snapshots on $NODE_NAME has only $((free >> 20))Mi free, too little for a snapshot of $((size >> 20))Mi. Free some space there."
}

# snapshot_before CHANGE
snapshot_before() {
  local partial=$snapshots/.partial
  make_backups_folder
  mkdir -p "$snapshots"
  # Several steps of one run may ask for it.
  [[ -z $(find "$snapshots" -name "*-before-$1.db" -mmin -5) ]] || return 0
  require_room_for_snapshot
  if ! wait_for 30 save_snapshot "$partial"; then
    rm -f "$partial"*
    fail "Could not save a snapshot of etcd in $snapshots on $NODE_NAME. Check etcd's health and the free disk space."
  fi
  mv "$partial" "$snapshots/$(date -u +%Y%m%dT%H%M%SZ)-before-$1.db"
  printf '%s\n' "$snapshots"/*-before-*.db | head -n "-$kept_snapshots" | xargs --no-run-if-empty rm
}
