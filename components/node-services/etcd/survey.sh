on_any_host_etcd_disk() { if mountpoint -q /var/lib/etcd; then fact has etcd-disk; fi; }

# What the host remembers of the other members, which needs no quorum.
on_node_etcd_peers() {
  local peers
  [[ -e $KEELSON/settings/etcd.env ]] || return 0
  read_setting peers "$KEELSON/settings/etcd.env" OTHER_ENDPOINTS
  fact etcd-peers "$peers"
}
