#!/usr/bin/env bash
# Usage: receive.sh CLAIM [SPARED_NAME...] <BUNDLE
# Takes the list of revocations. Those of the spared names wait for enforce.sh.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/revocation/probe.sh"
require_claim "$1"
require_free_space 0 "$KEELSON"

receive_list() {
  write_output "$revocation/spared" printf '%s\n' "${@:2}"
  deliver revocations
  rm -f "$scratch/seen-requests"
  # A blank host has no jq yet. Its Units build the files.
  if [[ -e $revocation/in-force.json ]]; then build_files; fi
}

with_revocation_lock receive_list "$@"

# A kubelet's new certificate must work when it starts. This run may be the cure for a sick server, so it goes on.
if [[ -e $revocation/authorizers.json ]] && ! has_expired kube-apiserver && is_up kube-apiserver; then
  wait_for "$reload_seconds" has_read_rules 2>/dev/null || true
fi
