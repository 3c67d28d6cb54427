#!/usr/bin/env bash
# Usage: check.sh CLAIM API_SERVER_CREDENTIALS BACKUP_CREDENTIALS <SETTINGS
# Proves that the snapshot can serve this cluster, and makes a member's data from it. Stops nothing.
# Settings: SNAPSHOT (empty for a received one), REQUIRE_OWN_DISK, etcd's download, and those of s3.sh.
# shellcheck source=components/restore/requests.sh
source "${BASH_SOURCE[0]%/*}/requests.sh"
# shellcheck source=components/backup/s3.sh
source "$KEELSON/bin/backup/s3.sh"
# shellcheck source=components/etcd/disk.sh
source "$KEELSON/bin/etcd/disk.sh"
# shellcheck source=components/etcd/scratch.sh
source "$KEELSON/bin/etcd/scratch.sh"
# shellcheck source=components/etcd/secrets.sh
source "$KEELSON/bin/etcd/secrets.sh"
# shellcheck source=/dev/null
source <(cat)
begin_step "$1"
identity=${1%/*} credentials=$KEELSON/credentials/$2 S3_CREDENTIALS=$KEELSON/credentials/$3

refuse() { fail "The snapshot was refused, and nothing was stopped: $*"; }

fetch_snapshot() {
  snapshot=$BACKUPS/snapshots/$SNAPSHOT
  if [[ -f $snapshot ]]; then return; fi
  snapshot=$received
  make_backups_folder
  if [[ -n $SNAPSHOT ]]; then (s3_download "$SNAPSHOT" "$snapshot") || refuse "it could not be downloaded."; fi
}

require_room() {
  local size free
  size=$(stat -c %s "$snapshot")
  free=$(df --block-size 1 --output=avail . | tail -n 1)
  ((free > size + (256 << 20))) || refuse "$data on $NODE_NAME has $((free >> 20))Mi free, too little for its $((size >> 20))Mi. Free some space there."
}

# unpack_snapshot FOLDER ARGUMENT...: this also checks the snapshot's own hash.
unpack_snapshot() {
  "$tools/etcdutl" snapshot restore "$snapshot" --data-dir "$@" >log 2>&1 ||
    refuse "it is corrupt, or no snapshot of etcd ($(grep -a -m 1 '^Error\|^panic' log | cut -c 1-200)). Use another."
}

# One that etcdctl saved before Keelson stored the identity is known by the CA that it publishes.
is_of_this_cluster() {
  local stored
  stored=$(ask_scratch get /keelson/identity --print-value-only)
  if [[ -n $stored ]]; then
    [[ $stored == "$identity" ]]
  else
    ask_scratch get /registry/configmaps/kube-system/kube-root-ca.crt >published
    grep -aqF -- "$(sed -n 2p "$credentials/etc/kubernetes/pki/ca.crt")" published
  fi
}

# Sets revision.
try_snapshot() {
  local missing
  unpack_snapshot trial --initial-cluster "default=$scratch_peer" --initial-advertise-peer-urls "$scratch_peer"
  start_scratch trial 1800
  wait_for 120 ask_scratch get health || refuse "this version of etcd cannot open it: $(tail -n 1 log | cut -c 1-300)"
  is_of_this_cluster || refuse "it is another cluster's. Use one of this cluster, or select that cluster's stack."
  missing=$(missing_keys "$credentials" ask_scratch)
  [[ -z $missing ]] ||
    refuse "its Secrets need the encryption key ${missing//$'\n'/ and }, which this stack no longer has. Use a snapshot from after that key's rotation."
  revision=$(ask_scratch get health --write-out json | jq .header.revision)
  stop_scratch
  rm -rf trial
}

# Watchers must never see a revision again. Counting from the clock also holds for a second restore
# of the same snapshot, unless the cluster made 100,000 changes a second.
bump() {
  local by=$(($(date +%s) * 100000 - revision))
  echo $((by > 1000000000 ? by : 1000000000))
}

clean_up() {
  stop_scratch
  rm -f "$received"
  [[ -e $work/ready ]] || rm -rf "$work"
}

rm -rf "$work"
trap clean_up EXIT
claim_disk
install_tools
make_data_folder
mkdir "$work"
cd "$work"
fetch_snapshot
require_room
try_snapshot
# A new token gives a new cluster ID, so a member that kept its old data can never take part.
unpack_snapshot seeded --name "$NODE_NAME" --initial-cluster "$NODE_NAME=$peer_url" --initial-advertise-peer-urls "$peer_url" \
  --initial-cluster-token "$identity-$(date +%s)" --bump-revision "$(bump)" --mark-compacted
sync --file-system seeded
touch ready
