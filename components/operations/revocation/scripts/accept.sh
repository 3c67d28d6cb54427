#!/usr/bin/env bash
# Usage: accept.sh [CERTIFICATE_FILE]. Without a file, the certificate is on standard input.
# Has API servers accept a certificate that this host has just signed, if its name was once revoked.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/revocation/files.sh"

accept() {
  local entry
  [[ -e $revocation/in-force.json ]] || return 0
  # shellcheck disable=SC2016 # It is jq's variable.
  entry=$(rules_in_force 'admission($certificate; infinite)' --argjson certificate "$1")
  [[ $entry != '{}' ]] || return 0
  add_issued "$entry"
  build_files
}

certificate=$(cat "$@" | describe_certificate)
with_revocation_lock accept "$certificate"
