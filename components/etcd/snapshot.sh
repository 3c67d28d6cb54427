# shellcheck shell=bash
# Verified snapshots on this host, named STAMP-LABEL.db.
# shellcheck source=components/etcd/client.sh
source "$KEELSON/bin/etcd/client.sh"
snapshots=$BACKUPS/snapshots
kept_before_changes=5

ready_endpoint() {
  local url
  for url in "$client_url" ${OTHER_ENDPOINTS//,/ }; do
    if is_member_ready "$url"; then echo "$url" && return; fi
  done
  return 1
}

# By this a restore knows whose snapshot it is. A full database takes no write, and is saved anyway.
store_identity() {
  local identity
  identity=$(cut -d / -f 1 "$KEELSON/claim")
  [[ $(ask "$1" get /keelson/identity --print-value-only) == "$identity" ]] || ask "$1" put /keelson/identity "$identity" || true
}

# etcd appends a hash, which `snapshot status` does not look at.
is_intact() {
  [[ $(head -c -32 "$1" | sha256sum | cut -c 1-64) == "$(tail -c 32 "$1" | od -A n -v -t x1 | tr -d ' \n')" ]] &&
    "$tools/etcdutl" snapshot status "$1"
}

save_snapshot() {
  local url
  url=$(ready_endpoint) && store_identity "$url" && ask "$url" snapshot save --command-timeout 600s "$1" && is_intact "$1"
}

# The disk may be etcd's own, which must not fill up.
require_room_for_snapshot() {
  local size free
  size=$(stat -c %s "$data/member/snap/db" 2>/dev/null) || size=0
  free=$(df --block-size 1 --output=avail "$snapshots" | tail -n 1)
  ((free > 2 * size + (256 << 20))) ||
    fail "$snapshots on $NODE_NAME has only $((free >> 20))Mi free, too little for a snapshot of $((size >> 20))Mi. Free some space there."
}

# take_snapshot LABEL: sets snapshot to its path.
take_snapshot() {
  local partial=$snapshots/.partial lock_descriptor
  make_backups_folder
  mkdir -p "$snapshots"
  lock "$KEELSON/snapshot.lock"
  require_room_for_snapshot
  if ! wait_for 30 save_snapshot "$partial"; then
    rm -f "$partial"*
    fail "Could not save a snapshot of etcd in $snapshots on $NODE_NAME. Check etcd's health and the free disk space."
  fi
  snapshot=$snapshots/$(date -u +%Y%m%dT%H%M%SZ)-$1.db
  mv "$partial" "$snapshot"
  sync "$snapshots"
  exec {lock_descriptor}>&-
}

# keep_newest COUNT LABEL_PATTERN
keep_newest() { find "$snapshots" -name "[0-9]*Z-$2.db" | sort | head -n "-$1" | xargs --no-run-if-empty rm; }

# snapshot_before CHANGE
snapshot_before() {
  # Several steps of one run may ask for it.
  [[ -z $(find "$snapshots" -name "*-before-$1.db" -mmin -5 2>/dev/null) ]] || return 0
  take_snapshot "before-$1"
  keep_newest "$kept_before_changes" 'before-*'
}
