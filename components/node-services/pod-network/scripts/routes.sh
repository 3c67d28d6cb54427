# The routes to other nodes' pods.

# Marks the routes as Keelson's. No routing daemon in iproute2's table has this number.
route_protocol=75

direct_routes() {
  peer_lines | awk '{ print "route replace", $3, "via", $2 } $6 { print "route replace", $6, "via", $5 }'
}

wanted_routes() {
  case $ROUTING in
    vxlan) tunnel_routes ;;
    direct) direct_routes ;;
    cloud) ;; # The host's default route leads to the cloud's router, which knows the rest.
  esac
}

wanted_ranges() { wanted_routes | awk '$1 == "route" { print $3 }' | sort -u; }

routed_ranges() {
  local family
  for family in -4 ${POD_IPV6_CIDR:+-6}; do ip "$family" route show protocol "$route_protocol"; done |
    cut -d ' ' -f 1 | sort
}

delete_routes() { sed "s/.*/route delete & protocol $route_protocol/" | ip -batch -; }

apply_routes() {
  # One node that cannot be reached must not cut off the rest. require_routes reports it.
  wanted_routes | limit_routes | sed "/^route/s/\$/ protocol $route_protocol/" | ip -force -batch - || true
  comm -23 <(routed_ranges) <(wanted_ranges) | delete_routes
}

require_routes() {
  local missing names
  missing=$(comm -13 <(routed_ranges) <(wanted_ranges))
  [[ -n $missing ]] || return 0
  names=$(peer_lines | grep -wF "$missing" | cut -d ' ' -f 1 | paste -s -d ' ')
  [[ $ROUTING == direct ]] || fail "The kernel refused $NODE_NAME's routes to the pods of: $names."
  fail "network.routing is direct, but $NODE_NAME shares no segment with: $names. Put all nodes on one segment, or build the cluster with vxlan."
}

remove_routes() { routed_ranges | delete_routes; }
