# This node's share of the pod network: its filter, tunnel, routes, bridge and CNI configuration.
source "$KEELSON/bin/network/nodes.sh"
source "$KEELSON/bin/network/mtu.sh"
source "$KEELSON/bin/network/filter.sh"
source "$KEELSON/bin/network/tunnel.sh"
source "$KEELSON/bin/network/routes.sh"
source "$KEELSON/bin/network/bridge.sh"
staged_cni_config=$KEELSON/pod-network.conflist
cni_config=/etc/cni/net.d/10-keelson.conflist

# A host that forwards drops the default route that routers advertise, unless accept_ra is 2.
forward_ipv6() {
  local devices=/proc/sys/net/ipv6/conf setting
  [[ $(<"$devices/all/forwarding") == 0 ]] || return 0
  for setting in "$devices"/*/accept_ra; do
    # Pods' devices inherit the default, and a pod must never become the host's router.
    case ${setting#"$devices/"} in all/* | default/* | keelson.* | veth*) continue ;; esac
    if [[ $(<"$setting") == 1 ]]; then echo 2 >"$setting"; fi
  done
  echo 1 >"$devices/all/forwarding"
}

# apply_cni MTU POD_RANGE... Leases are kept in /run, as no pod outlives a reboot.
apply_cni() {
  local staged=$staged_cni_config
  jq --null-input --arg bridge "$bridge" --argjson mtu "$1" '{
    cniVersion: "1.0.0", name: "keelson",
    plugins: [
      { type: "bridge", bridge: $bridge, mtu: $mtu, isDefaultGateway: true, forceAddress: true, hairpinMode: true,
        ipam: { type: "host-local", ranges: [$ARGS.positional[] | [{ subnet: . }]], dataDir: "/run/keelson/leases" } },
      { type: "portmap", capabilities: { portMappings: true } }
    ] }' --args "${@:2}" >"$staged"
  is_same_file "$staged" "$cni_config" || install_file "$staged" "$cni_config"
}

apply_overlay() {
  local device range ipv6_range mtu
  device=$(cluster_device)
  mtu=$(pod_mtu)
  read -r _ _ range _ _ ipv6_range < <(own_line)
  apply_filter "$device"
  if [[ -n $ipv6_range ]]; then forward_ipv6; fi
  if [[ $ROUTING == vxlan ]]; then apply_tunnel "$device" "$mtu" "$range" "$ipv6_range"; fi
  apply_routes
  apply_bridge
  apply_cni "$mtu" "$range" ${ipv6_range:+"$ipv6_range"}
}

is_overlay_present() { [[ -e $cni_config && ($ROUTING != vxlan || -e /sys/class/net/$tunnel) ]]; }

remove_overlay() {
  remove_routes || true
  ip link delete "$tunnel" 2>/dev/null || true
  ip link delete "$bridge" 2>/dev/null || true
  nft delete table inet keelson 2>/dev/null || true
  rm -f "$cni_config"
}
