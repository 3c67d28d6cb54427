#!/usr/bin/env bash
# Usage: toolchain-archive.sh unpack ARCHIVE | pack ARCHIVE RESTORED_KEY. Needs root.
# Moves the lab's toolchain in and out of one file. The cache action runs without root, so it could
# neither read the hosts' root file systems nor keep their owners.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/keelson archive=$2
exactly=(--numeric-owner --xattrs '--xattrs-include=*' --file "$archive" --directory "$cache")

unpack() {
  [[ -e $archive ]] || return 0
  mkdir -p "$cache"
  tar --extract --preserve-permissions "${exactly[@]}"
  rm "$archive"
}

# Prints the end of a new key, unless the restored one has just these items. An item's name holds
# a digest of all that decides its content.
pack() {
  local digest
  [[ -d $cache/items ]] || return 0
  digest=$(find "$cache/items" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | sha256sum | cut -c 1-16)
  [[ $1 != *-"$digest" ]] || return 0
  tar --create "${exactly[@]}" items
  echo "digest=$digest"
}

case $1 in
  unpack) unpack ;;
  pack) pack "$3" ;;
  *) echo "Give pack or unpack, not $1." >&2 && exit 2 ;;
esac
