# The VXLAN device. It carries both families over the nodes' IPv4 addresses.
tunnel=keelson.vxlan

# Deriving a MAC address from the node's address means that no node has to announce it.
mac_of='function mac_of(address,  octet) {
  split(address, octet, ".")
  return sprintf("02:4b:%02x:%02x:%02x:%02x", octet[1], octet[2], octet[3], octet[4])
}'

own_mac() { awk -v own="$NODE_ADDRESS" "$mac_of"'BEGIN { print mac_of(own) }'; }

# hold_address FAMILY_OPTION ADDRESS [FLAG]
hold_address() {
  [[ -z $(ip "$1" address show dev "$tunnel" to "$2") ]] || return 0
  ip "$1" address flush dev "$tunnel" scope global
  ip address add "$2" dev "$tunnel" "${@:3}"
}

# apply_tunnel DEVICE MTU POD_RANGE [IPV6_POD_RANGE]
apply_tunnel() {
  local mac
  mac=$(own_mac)
  # udev would replace a MAC address that was not given at creation.
  [[ -e /sys/class/net/$tunnel ]] ||
    ip link add "$tunnel" address "$mac" type vxlan id 1 dstport "$VXLAN_PORT" local "$NODE_ADDRESS" dev "$1" nolearning
  [[ $(<"/sys/class/net/$tunnel/address") == "$mac" ]] || ip link set "$tunnel" address "$mac"
  # Checksum offload corrupts translated packets on some kernels and cards.
  ethtool --offload "$tunnel" tx-checksum-ip-generic off >/dev/null
  ip link set "$tunnel" mtu "$2" up
  # The host sends from its own pod range, so that answers come back through the tunnel.
  hold_address -4 "${3%/*}/32"
  if [[ -n ${4-} ]]; then hold_address -6 "${4%/*}/128" nodad; fi
  tunnel_peers | bridge -batch -
}

# Commands for `bridge -batch`.
tunnel_peers() {
  peer_lines | awk -v dev="$tunnel" "$mac_of"'{
    print "fdb replace", mac_of($2), "dev", dev, "dst", $2, "self permanent"
  }'
}

# Commands for `ip -batch`. Each next hop is only a name for the peer's MAC address.
tunnel_routes() {
  peer_lines | awk -v dev="$tunnel" "$mac_of"'
    function lead(range, hop, flag) {
      print "neighbour replace", hop, "lladdr", mac_of($2), "dev", dev, "nud permanent"
      print "route replace", range, "via", hop, "dev", dev flag
    }
    { split($3, start, "/"); lead($3, start[1], " onlink") }
    $6 { lead($6, "fe80::" $2, "") }'
}
