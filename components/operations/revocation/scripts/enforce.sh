#!/usr/bin/env bash
# Usage: enforce.sh CLAIM DIGEST
# Puts the whole list in force, and ends only once this host's API server and the kubelets go by it.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/revocation/probe.sh"
require_claim "$1"
# The kubelets' cacheAuthorizedTTL, and time for the API server to have read the list.
kubelet_memory=35

grep -qsxF "$2" "$KEELSON/units/revocations/good/digest" ||
  fail "$NODE_NAME has another list of revoked certificates than this run. Run pulumi up again."

spare_nobody() {
  rm -f "$revocation/spared"
  build_files
}

kubelets_have_forgotten() {
  local mark=$revocation/users-revoked-at
  [[ ! -s $mark ]] || (($(date +%s) - $(stat --format %Y "$mark") >= kubelet_memory))
}

with_revocation_lock spare_nobody
wait_for "$reload_seconds" has_read_rules ||
  fail "The API server on $NODE_NAME still accepts revoked certificates. Look for \"authorization config\" in its log, then run pulumi up again."

wait_for "$kubelet_memory" kubelets_have_forgotten || true
