#!/usr/bin/env bash
# Usage: build.sh [AUTHORIZERS]. Writes the files that etcd and the API server need to start.
# AUTHORIZERS is a configuration whose authorizers follow those that refuse revoked certificates.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/revocation/files.sh"

build() {
  if (($#)); then write_output "$revocation/authorizers.json" cat "$1"; fi
  build_files
}

with_revocation_lock build "$@"
