# firewalld as a store for firewall-ledger.sh. A rule reads "ZONE KIND VALUE". A zone, set or policy
# of Keelson's own would need a reload, and that drops the operator's unsaved rules.
pod_bridge=keelson.pods

zone_entries() {
  awk '
    /^[^ \t]/ { zone = $1 }
    $1 ~ /^(ports|sources|interfaces):$/ { for (i = 2; i <= NF; i++) print zone, substr($1, 1, length($1) - 2), $i }
    $1 == "forward:" && $2 == "yes" { print zone, "forward" }
    $1 == "rule" { sub(/^[ \t]+/, ""); print zone, "rich-rule", $0 }'
}

# A zone takes packets by their source before it does by their device, and this node's own address
# stands for its peers'.
zone_of_nodes() {
  local zone kind range
  while read -r zone kind range; do
    [[ $kind == source && $range == [0-9]*.*/* ]] || continue
    if [[ $(ip -4 -oneline address show to "$range") == *" $NODE_ADDRESS"[/\ ]* ]]; then echo "$zone" && return; fi
  done <<<"$present"
  echo "$device_zone"
}

read_store() {
  firewall_cmd=(firewall-cmd)
  if [[ $1 == *-permanent ]]; then firewall_cmd+=(--permanent); fi
  uses_firewalld || firewall_cmd=(firewall-offline-cmd)
  present=$("${firewall_cmd[@]}" --list-all-zones | zone_entries)
  device_zone=$("${firewall_cmd[0]}" --get-zone-of-interface "$(cluster_device)" 2>/dev/null) ||
    device_zone=$("${firewall_cmd[0]}" --get-default-zone)
  node_zone=$(zone_of_nodes)
}

present_rules() { echo "$present"; }
settled_rules() { present_rules; }

# rich_rules ZONE SOURCE PORTS ACTION
rich_rules() {
  local lead="$1 rich-rule rule family=\"ipv4\" source address=\"$2\"" numbers=${3%/*} port
  if [[ $3 == vrrp ]]; then echo "$lead protocol value=\"112\" $4" && return; fi
  for port in ${numbers//,/ }; do echo "$lead port port=\"$port\" protocol=\"${3#*/}\" $4"; done
}

# firewalld forwards what pods send and what kube-proxy translates. Without the tunnel, a node's own
# packets to a pod are neither.
forward_to_pods() {
  [[ ${POD_NETWORK:-builtin} == builtin && ${ROUTING:-vxlan} != vxlan ]] || return 0
  echo "$node_zone forward"
  # A device belongs to one zone, and the operator may have chosen it.
  grep -x ".* interface $pod_bridge" <<<"$present" || echo "$node_zone interface $pod_bridge"
}

translate() {
  local kind subject ports zone zones=("$device_zone")
  if [[ $node_zone != "$device_zone" ]]; then zones+=("$node_zone"); fi
  while read -r kind subject ports; do
    case $kind in
      open) for zone in "${zones[@]}"; do echo "$zone port $subject"; done ;;
      allow) for zone in "${zones[@]}"; do rich_rules "$zone" "$subject" "$ports" accept; done ;;
      deny) rich_rules trusted "$subject" "$ports" drop ;;
      trust) echo "trusted source $subject" ;;
      forward) forward_to_pods ;;
    esac
  done
}

# Each call takes a while to start, and takes many values of one kind for one zone.
change() {
  local rules zone kind value options said
  rules=$(cat)
  while read -r zone kind; do
    options=()
    while read -r _ _ value; do options+=("--$1-$kind${value:+=$value}"); done < <(
      awk -v zone="$zone" -v kind="$kind" '$1 == zone && $2 == kind' <<<"$rules"
    )
    said=$("${firewall_cmd[@]}" --zone "$zone" "${options[@]}" 2>&1 </dev/null) && [[ $said != *Error* ]] ||
      fail "firewalld on $NODE_NAME refused a change to its zone $zone: $said. Repair that, then run this again."
  done < <(cut -d ' ' -f 1,2 <<<"$rules" | sort -u)
}
