# What a firewall must let through, whichever it is. Settings: PORTS_FOR_ALL, PORTS_FOR_NODES; on
# the control plane PORTS_FOR_MEMBERS and CONTROL_PLANE; with a user's CNI, NODE_RANGES and perhaps
# HAS_UNLISTED_NODES. A rule is one of these lines, where PORTS is like "2379,2380/tcp", or "vrrp":
#   open PORT | allow SOURCE PORTS | deny SOURCE PORTS | trust RANGE | forward RANGE
source "$KEELSON/bin/host/node-list.sh"
source "$KEELSON/bin/node/firewall-members.sh"

pod_ranges() { echo "$POD_CIDR ${POD_IPV6_CIDR-}"; }

own_subnet() { ip -4 -oneline route list match "$NODE_ADDRESS" scope link | awk '$1 ~ /\// { print $1 }' | tail -n 1; }

# A pod's packets to another host bear the address of the pod's node.
node_sources() {
  if [[ -e $nodes ]]; then node_addresses; fi
  echo "${NODE_RANGES-}"
  if [[ -n ${HAS_UNLISTED_NODES-} ]]; then own_subnet; fi
  member_addresses
}

# allow SOURCES PORTS
allow() {
  local source ports
  for source in $1; do
    [[ $source != "$NODE_ADDRESS" ]] || continue
    for ports in $2; do echo "allow $source $ports"; done
  done
}

wanted_rules() {
  local port range
  for port in $PORTS_FOR_ALL; do echo "open $port"; done
  for range in $(pod_ranges); do printf '%s\n' "trust $range" "forward $range"; done
  # etcd listens on IPv4 alone.
  for port in ${PORTS_FOR_MEMBERS-}; do [[ $port == vrrp ]] || echo "deny $POD_CIDR $port"; done
  allow "$(member_addresses)" "${PORTS_FOR_MEMBERS-}"
  allow "$(node_sources)" "$PORTS_FOR_NODES"
}
