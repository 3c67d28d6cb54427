#!/usr/bin/env bash
# Run by teardown.sh once no pod is left.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/revocation/files.sh"

rm -rf "$scratch" "$authorization_file" "$crl_folder"/{clients,peers}.crl
