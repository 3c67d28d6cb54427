# The pods' bridge. The CNI plugin sets it up only when a pod starts, so the pods that run would stay
# cut off if other software changed it. What the plugin did for each is in its cached results.
bridge=keelson.pods
links=/sys/class/net

is_link_up() { [[ -e $links/$1 ]] && (($(<"$links/$1/flags") & 1)); }

# A line "DEVICE BRIDGE_MAC GATEWAY..." for each pod. Results outlive a reboot, and devices do not.
pod_ports() {
  local device rest results=(/var/lib/cni/results/keelson-*)
  [[ -e ${results[0]} ]] || return 0
  # A result may go while it is read, and a power cut may have left half of one.
  { awk 1 "${results[@]}" 2>/dev/null || true; } | jq --raw-input --raw-output '
    fromjson? | select(.networkName == "keelson").result
    | [.interfaces[1].name, .interfaces[0].mac, (.ips[] | "\(.gateway)/\(.address | split("/")[1])")] | join(" ")' |
    while read -r device rest; do
      if [[ -e $links/$device/flags ]]; then echo "$device $rest"; fi
    done
}

# The commands for `ip -batch` that put the bridge right. There are none if it is.
bridge_repairs() {
  local device mac gateways gateway held='' is_first=true
  while read -r device mac gateways; do
    if $is_first; then
      is_first=false
      if [[ -e $links/$bridge ]]; then
        held=$(ip -oneline address show dev "$bridge")
      else
        # The pods remember this address.
        echo "link add $bridge address $mac type bridge"
      fi
      is_link_up "$bridge" || echo "link set $bridge up"
      for gateway in $gateways; do
        [[ $held != *" $gateway "* ]] || continue
        if [[ $gateway == *:* ]]; then gateway+=" nodad"; fi
        echo "address replace $gateway dev $bridge"
      done
    fi
    if [[ ! -e $links/$bridge/brif/$device ]] || ! is_link_up "$device"; then
      echo "link set $device master $bridge up"
      echo "link set $device type bridge_slave hairpin on"
    fi
  done < <(pod_ports)
}

# A pod that ends meanwhile must not keep the others' repairs back.
apply_bridge() {
  local repairs
  repairs=$(bridge_repairs)
  if [[ -n $repairs ]]; then echo "$repairs" | ip -force -batch - || true; fi
}
