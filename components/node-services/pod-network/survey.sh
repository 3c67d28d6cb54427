on_node_pod_network() {
  local mtu name address
  read_setting mtu "$KEELSON/settings/pod-network.env" POD_MTU
  fact pod-mtu "$mtu"
  # Only the control plane's lists, since every host's would grow with the square of the cluster.
  [[ -e $KEELSON/settings/etcd.env && -e $KEELSON/pod-network.nodes ]] || return 0
  while read -r name address _; do fact node "$name" "$address"; done <"$KEELSON/pod-network.nodes"
}
