# Packet sizes. Without network.mtu, each node's MTU limits its own pods and the routes to them.
vxlan_overhead=50
smallest_ipv4_mtu=576
smallest_ipv6_mtu=1280

routing_overhead() { if [[ $ROUTING == vxlan ]]; then echo "$vxlan_overhead"; else echo 0; fi; }

pod_mtu() {
  local own overhead least=0
  if [[ -n $POD_MTU ]]; then echo "$POD_MTU" && return; fi
  overhead=$(routing_overhead)
  if [[ -n $POD_IPV6_CIDR ]]; then least=$((smallest_ipv6_mtu + overhead)); fi
  read -r _ _ _ own _ < <(own_line)
  ((own >= least)) || fail "$NODE_NAME has an MTU of $own, and pods with IPv6 need $least there. Raise it, then add the node anew."
  echo $((own - overhead))
}

# Adds an MTU to the commands for routes that lead to a node with a smaller one than this node's.
# Older kernels heed it for forwarded packets only if it is locked.
limit_routes() {
  if [[ -n $POD_MTU ]]; then cat && return; fi
  # shellcheck disable=SC2154 # nodes.sh names the list.
  awk -v self="$NODE_NAME" -v overhead="$(routing_overhead)" -v ipv4="$smallest_ipv4_mtu" -v ipv6="$smallest_ipv6_mtu" '
    NR == FNR { mtu[$3] = mtu[$6] = $4 - overhead; if ($1 == self) own = $4 - overhead; next }
    $1 == "route" && mtu[$3] < own {
      least = $3 ~ /:/ ? ipv6 : ipv4
      $0 = $0 " mtu lock " (mtu[$3] > least ? mtu[$3] : least)
    }
    { print }' "$nodes" -
}
