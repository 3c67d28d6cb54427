#!/usr/bin/env bash
# Takes a snapshot now, for `keelson backup`, and says where it is.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
[[ ! -e $KEELSON/asleep ]] || fail "The cluster hibernates. Its last snapshot is in $BACKUPS/snapshots on the first control-plane host."
is_applied backup || fail "$NODE_NAME is not installed yet. Run pulumi up first."

use_driver backup good
snapshot=$(bash "$KEELSON/bin/etcd/ctl.sh" snapshot manual)
prune_host "$snapshot"
update_bucket s3_upload "$snapshot" || true
fact snapshot "$snapshot" "$(sha256 <"$snapshot")"
