# Usage: bash -s DIGEST. Keeps the installer for the host's `scripts` command, and runs nothing.
# Sent after base.sh, and followed by the installer, which bash leaves unread on standard input.
receive_installer() {
  local received
  install -d -m 700 "$KEELSON" "$KEELSON/installers"
  received=$(mktemp "$KEELSON/installers/partial.XXXXXX")
  cat >"$received"
  if [[ $(sha256sum <"$received") != "$1"* ]]; then
    rm "$received"
    fail "They arrived incomplete. Run pulumi up again."
  fi
  mv "$received" "$KEELSON/installers/$1"
}
{
  receive_installer "$1"
  exit
}
