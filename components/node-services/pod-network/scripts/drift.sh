# Compares the kernel with what sync.sh sets up from the cached node list. Each fault is a line.
# The driver's hooks `report` and `prepare` show and repair them.
# shellcheck disable=SC2154 # overlay.sh and its parts name the devices and files.
source "$KEELSON/bin/host/systemd-drift.sh"

filter_drift() {
  local rules
  if ! rules=$(nft list table inet keelson 2>/dev/null); then
    echo "the nftables table inet keelson is missing"
  elif [[ -s $applied_filter && $rules != "$(<"$applied_filter")" ]]; then
    echo "the nftables table inet keelson was changed"
  fi
}

# tunnel_drift POD_RANGE [IPV6_POD_RANGE]
tunnel_drift() {
  local mtu held address
  if [[ ! -e $links/$tunnel ]]; then echo "the device $tunnel is missing" && return; fi
  is_link_up "$tunnel" || echo "the device $tunnel is down"
  [[ $(<"$links/$tunnel/address") == "$(own_mac)" ]] || echo "the device $tunnel has another MAC address"
  if mtu=$(pod_mtu) && [[ $(<"$links/$tunnel/mtu") != "$mtu" ]]; then
    echo "the device $tunnel has the MTU $(<"$links/$tunnel/mtu") instead of $mtu"
  fi
  held=$(ip -oneline address show dev "$tunnel")
  for address in "${1%/*}/32" ${2:+"${2%/*}/128"}; do
    [[ $held == *" $address "* ]] || echo "the device $tunnel lacks the address $address"
  done
  [[ $(ethtool --show-offload "$tunnel") != *'tx-checksum-ip-generic: on'* ]] || echo "the device $tunnel offloads checksums"
}

present_entries() {
  local family
  for family in -4 ${POD_IPV6_CIDR:+-6}; do ip "$family" route show protocol "$route_protocol"; done
  [[ $ROUTING == vxlan && -e $links/$tunnel ]] || return 0
  ip neighbour show dev "$tunnel" nud permanent
  bridge fdb show dev "$tunnel"
}

# Neighbours and forwarding entries of nodes that left stay, and do no harm.
peer_drift() {
  { wanted_routes && if [[ $ROUTING == vxlan ]]; then tunnel_peers; fi && present_entries; } | awk '
    function as_printed(hop,  octet) {
      if (hop !~ /^fe80::.*\./) return hop
      split(substr(hop, 7), octet, ".")
      return sprintf("fe80::%x:%x", octet[1] * 256 + octet[2], octet[3] * 256 + octet[4])
    }
    $1 == "route" { wanted["routes " $3] = as_printed($5); next }
    $1 == "neighbour" { wanted["neighbours " as_printed($3)] = $5; next }
    $1 == "fdb" { wanted["forwarding " $3] = $7; next }
    $2 == "via" { present["routes " $1] = $3 }
    $2 == "lladdr" { present["neighbours " $1] = $3 }
    $2 == "dst" { present["forwarding " $1] = $3 }
    END {
      for (key in wanted) if (present[key] != wanted[key]) { split(key, words, " "); wrong[words[1]]++ }
      for (key in present) if (key ~ /^routes/ && !(key in wanted)) wrong["routes"]++
      if (wrong["routes"]) print "routes to the pods of other nodes are missing or wrong"
      if (wrong["neighbours"]) print "neighbour entries of the tunnel are missing or wrong"
      if (wrong["forwarding"]) print "forwarding entries of the tunnel are missing or wrong"
    }'
}

overlay_drift() {
  local range ipv6_range
  [[ -e $nodes ]] || { echo "the cached list of nodes is missing" && return; }
  read -r _ _ range _ _ ipv6_range < <(own_line)
  filter_drift
  if [[ -n $ipv6_range && $(</proc/sys/net/ipv6/conf/all/forwarding) == 0 ]]; then echo "IPv6 forwarding is off"; fi
  if [[ $ROUTING == vxlan ]]; then tunnel_drift "$range" "$ipv6_range"; fi
  peer_drift
  [[ -z $(bridge_repairs) ]] || echo "the bridge $bridge does not connect all pods"
  is_same_file "$staged_cni_config" "$cni_config" || echo "the CNI configuration ${cni_config##*/} is missing or changed"
}

# A sync that holds the lock is putting all of it right. A second look lets a pod that ends get out of the way.
settled_overlay_drift() (
  if [[ -e $KEELSON/pod-network.lock ]]; then
    exec {lock_descriptor}<"$KEELSON/pod-network.lock"
    flock --shared --nonblock "$lock_descriptor" || return 0
  fi
  [[ -n $(overlay_drift) ]] || return 0
  sleep 0.5
  overlay_drift
)

report() { { systemd_drift "$service" "$timer" && settled_overlay_drift; } | report_drift; }

prepare() {
  is_applied "$UNIT" || return 0
  local sync=$KEELSON/bin/network/sync.sh
  # The cached list does without the API. If both fail, the new files may repair it.
  if [[ -n $(settled_overlay_drift) ]] && ! bash "$sync" --refresh && ! bash "$sync" && [[ -z $(differences "$SET") ]]; then
    fail "The pod network of $NODE_NAME could not be repaired."
  fi
  repair_systemd_drift "$service" "$timer"
}
