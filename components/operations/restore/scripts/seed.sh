# shellcheck disable=SC2154 # The callers set them.
# Makes a member's data from a snapshot, in $work. It reads $snapshot and $identity.
source "$KEELSON/bin/host/etcd-scratch.sh"
source "$KEELSON/bin/host/etcd-secrets.sh"

refuse() { fail "The snapshot was refused, and nothing was stopped: $*"; }

# unpack_snapshot FOLDER ARGUMENT...: this also checks the snapshot's own hash.
unpack_snapshot() {
  "$tools/etcdutl" snapshot restore "$snapshot" --data-dir "$@" >log 2>&1 ||
    refuse "it is corrupt, or no snapshot of etcd ($(grep -a -m 1 '^Error\|^panic' log | cut -c 1-200)). Use another."
}

open_trial() {
  start_scratch trial 7200
  wait_for 120 ask_scratch get health || refuse "this version of etcd cannot open it: $(tail -n 1 log | cut -c 1-300)"
}

# bump REVISION. Watchers must never see a revision again. Counting from the clock also holds for a second restore
# of the same snapshot, unless the cluster made 100,000 changes a second.
bump() {
  local by=$(($(date +%s) * 100000 - $1))
  echo $((by > 1000000000 ? by : 1000000000))
}

# Ends the trial. A new token gives a new cluster ID, so a member that kept its old data can never take part.
make_seed() {
  local revision
  revision=$(ask_scratch get health --write-out json | jq .header.revision)
  stop_scratch
  rm -rf trial
  unpack_snapshot seeded --name "$NODE_NAME" --initial-cluster "$NODE_NAME=$peer_url" --initial-advertise-peer-urls "$peer_url" \
    --initial-cluster-token "$identity-$(date +%s)" --bump-revision "$(bump "$revision")" --mark-compacted
  sync --file-system seeded
  touch ready
}
