# What `keelson bundle` has left on the host: blobs named by their SHA-256, and a list with the lines
#   file URL BLOB
#   image NAME INDEX_BLOB LAYOUT_BLOB BLOB...
BUNDLE=$KEELSON/bundle

architecture() {
  case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64 | arm64) echo arm64 ;;
    *) fail "Kubernetes is installed on amd64 and arm64 only, and this host is $(uname -m)." ;;
  esac
}

has_bundle() { [[ -e $BUNDLE/list ]]; }

# bundled_file URL: its blob's name, or nothing.
bundled_file() {
  has_bundle || return 0
  awk -v url="$1" '$1 == "file" && $2 == url { print $3; exit }' "$BUNDLE/list"
}

# bundle_advice: the last sentence of an error about what neither the bundle nor the network gave.
bundle_advice() {
  if has_bundle; then
    echo "This host's bundle has no sound copy either: run keelson bundle, then pulumi up again."
  else
    echo "For a host with no such route, run keelson bundle first."
  fi
}
