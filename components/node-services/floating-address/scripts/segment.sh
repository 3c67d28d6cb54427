# Checks that the network can carry the address. Settings: FLOATING_ADDRESS, ADDRESS_LABEL, PEERS.

number_of() {
  local a b c d
  IFS=. read -r a b c d <<<"$1"
  echo $((a << 24 | b << 16 | c << 8 | d))
}

# is_host_of ADDRESS SUBNET: the subnet's first and last address belong to no host.
is_host_of() {
  local size=$((1 << (32 - ${2#*/}))) offset
  offset=$(($(number_of "$1") - $(number_of "${2%/*}") / size * size))
  ((offset > 0 && offset < size - 1))
}

require_own_subnet() {
  local subnet
  subnet=$(ip -4 -oneline address show to "$NODE_ADDRESS" | awk 'NR == 1 { print $4 }')
  [[ $subnet == */* ]] || subnet+=/32
  is_host_of "$FLOATING_ADDRESS" "$subnet" ||
    fail "api.floatingAddress: $FLOATING_ADDRESS is not a host address in the subnet of $NODE_NAME ($subnet). Choose a free address in a subnet that all control-plane nodes share, or put a balancer in api.endpoint."
}

neighbour() { ip -4 neighbour show to "$1" dev "$(cluster_device)" | grep -oP 'lladdr \K\S+'; }

# hardware_address_of ADDRESS: fails if nobody answers ARP, which any datagram makes the kernel ask.
hardware_address_of() {
  { echo >"/dev/udp/$1/9"; } 2>/dev/null || true
  wait_for 3 neighbour "$1" && neighbour "$1"
}

require_no_other_holder() {
  local own holder peer
  own=$(ip -4 -oneline address show to "$FLOATING_ADDRESS")
  if [[ $own == *" $ADDRESS_LABEL"* ]]; then return; fi
  [[ -z $own ]] ||
    fail "api.floatingAddress: $FLOATING_ADDRESS is already an address of $NODE_NAME. Remove it there, or choose a free address."

  ip -4 neighbour flush to "$FLOATING_ADDRESS" dev "$(cluster_device)"
  holder=$(hardware_address_of "$FLOATING_ADDRESS") || return 0
  for peer in $PEERS; do
    if [[ $(hardware_address_of "$peer") == "$holder" ]]; then return; fi
  done
  fail "api.floatingAddress: $FLOATING_ADDRESS is in use by the machine with the hardware address $holder. Choose a free address."
}
