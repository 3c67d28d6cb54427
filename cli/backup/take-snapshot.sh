# shellcheck shell=bash
# Usage: bash -s CLAIM. Sent after base.sh, since the host's own scripts may be older or another stack's.
take_snapshot() {
  local script=$KEELSON/bin/backup/take.sh
  [[ -e $KEELSON/claim ]] || fail "the host is not part of a cluster. Run pulumi up first."
  is_claimed_by "$1" ||
    fail "the host is not this node of this stack's cluster. Check --stack and the node's address."
  [[ ! -e $KEELSON/asleep ]] ||
    fail "it is hibernating, so etcd is not running. Wake the cluster with pulumi up."
  [[ -e $script ]] || fail "it lacks the scripts for backups. Run pulumi up first."
  bash "$script"
}
take_snapshot "$1" </dev/null
