#!/usr/bin/env bash
# Usage: check.sh CLAIM API_SERVER_CREDENTIALS BACKUP_CREDENTIALS [EARLIER_IDENTITY...] <SETTINGS
# Proves that the snapshot can serve this cluster, and makes a member's data from it. Stops nothing.
# If its Secrets need a retired key, the program and exchange.sh make that data.
# Settings: SNAPSHOT (empty for a received one), NODES, HAS_RECOVERY_KEY, REQUIRE_OWN_DISK, etcd's download, and those of s3.sh.
source "${BASH_SOURCE[0]%/*}/requests.sh"
source "$KEELSON/bin/restore/seed.sh"
source "$KEELSON/bin/host/s3.sh"
source "$KEELSON/bin/host/etcd-disk.sh"
source "$KEELSON/bin/host/sealed-keys.sh"
# shellcheck source=/dev/null
source <(cat)
begin_step "$1" restore
identity=${1%/*} credentials=$KEELSON/credentials/$2 S3_CREDENTIALS=$KEELSON/credentials/$3
# This stack's, and those of the stacks that it came from by restores.
identities=("$identity" "${@:4}")

# Prints the snapshot's place in the bucket, as IDENTITY/NAME.
find_in_bucket() {
  local each names found=()
  if [[ $SNAPSHOT == */* ]]; then echo "$SNAPSHOT" && return; fi
  if ((${#identities[@]} == 1)); then echo "$identity/$SNAPSHOT" && return; fi
  for each in "${identities[@]}"; do
    names=$(s3_list "$each") || refuse "the bucket could not be listed."
    if grep -qxF -- "$SNAPSHOT" <<<"$names"; then found+=("$each/$SNAPSHOT"); fi
  done
  ((${#found[@]} > 0)) || refuse "no control-plane host has it, nor do the bucket's folders ${identities[*]}."
  ((${#found[@]} == 1)) || refuse "several folders of the bucket have this name. Set restore.snapshot to one of these: ${found[*]}"
  echo "${found[0]}"
}

fetch_snapshot() {
  local path
  make_backups_folder
  [[ -n $SNAPSHOT ]] || return 0
  path=$(find_in_bucket)
  (s3_download "${path#*/}" "$received" "${path%/*}") || refuse "it could not be downloaded."
}

# require_room COPIES
require_room() {
  local size free
  size=$(($1 * $(stat -c %s "$snapshot")))
  free=$(df --block-size 1 --output=avail . | tail -n 1)
  ((free > size + (256 << 20))) || refuse "$data on $NODE_NAME has $((free >> 20))Mi free, too little for its $((size >> 20))Mi. Free some space there."
}

# One that etcdctl saved before Keelson stored the identity is known by the CA that it publishes.
is_of_this_cluster() {
  local stored
  stored=$(ask_scratch get /keelson/identity --print-value-only)
  if [[ -n $stored ]]; then
    [[ " ${identities[*]} " == *" $stored "* ]]
  else
    ask_scratch get /registry/configmaps/kube-system/kube-root-ca.crt >published
    grep -aqF -- "$(sed -n 2p "$credentials/etc/kubernetes/pki/ca.crt")" published
  fi
}

# list_old_secrets MISSING_KEYS: in the form that reencrypt.ts reads.
list_old_secrets() {
  local lack="its Secrets need the encryption key ${1//$'\n'/ and }, which this stack no longer has"
  [[ -s $carried_keys ]] || refuse "$lack, and it carries no keys. Use a snapshot from after that key's rotation."
  [[ $HAS_RECOVERY_KEY == true ]] || refuse "$lack. Set backup.recoveryKey to the key that the cluster had then."
  # The Secrets as text, their new revisions, and a snapshot of the result.
  require_room 3
  ask_scratch get /registry/secrets/ --prefix --write-out json --command-timeout 300s | jq --raw-output '.kvs[] | "\(.key) \(.value)"'
}

clean_up() {
  stop_scratch
  rm -f "$received"
  [[ -e $work/ready || -e $old_secrets ]] || rm -rf "$work"
}

rm -rf "$work"
trap clean_up EXIT
claim_disk
install_tools
make_data_folder
mkdir "$work"
cd "$work"
snapshot=$BACKUPS/snapshots/$SNAPSHOT
if [[ ! -f $snapshot ]]; then
  fetch_snapshot
  snapshot=$received
fi
require_room 1
unpack_snapshot trial --initial-cluster "default=$scratch_peer" --initial-advertise-peer-urls "$scratch_peer"
open_trial
is_of_this_cluster ||
  refuse "it is another cluster's. Use one of this cluster, select that cluster's stack, or restore it into a new, empty stack."
printf '%s\n' "$NODES" >"$wanted_nodes"
ask_scratch get "$sealed_keys_key" --print-value-only >"$carried_keys"
missing=$(missing_keys "$credentials" ask_scratch)
if [[ -n $missing ]]; then
  list_old_secrets "$missing" >listed
  ln --symbolic "$credentials" credentials
  mv listed "$old_secrets"
else
  make_seed
fi
