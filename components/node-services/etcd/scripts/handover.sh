# Moves leadership. For the few milliseconds that this takes, Raft drops every write, and API servers
# do not send one again. So a key first has all members hold their clients back (hold.sh).
source "$KEELSON/bin/host/etcd-client.sh"
handover_key=/keelson/handover
# Never held.
loopback_url=https://127.0.0.1:2379

# hand_over MEMBER_ID
hand_over() {
  local status=0
  # A full database takes no write, and has none to lose. The pause lets writes in flight commit.
  if ask "$loopback_url" put "$handover_key" "$NODE_NAME" &>/dev/null; then sleep 0.1; fi
  ask "$loopback_url" move-leader "$1" || status=$?
  ask "$loopback_url" del "$handover_key" &>/dev/null || true
  return "$status"
}

release_clients() { nft delete table inet keelson-etcd 2>/dev/null || true; }
