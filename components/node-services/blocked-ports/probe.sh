# Usage: bash -s. Tries ports of other hosts, and changes nothing. Sent after base.sh, and followed
# by a call of `probe`.
simultaneous_dials=128

# counter PROTOCOL NAME: one of the kernel's, whose file has a line of names above each line of values.
counter() {
  awk -v protocol="$1:" -v name="$2" '$1 == protocol {
    if (column) print $column; else for (i = 2; i <= NF; i++) if ($i == name) column = i
  }' /proc/net/snmp
}

# dial ADDRESS:PORT
dial() {
  local said status=0
  said=$(timeout 3 bash -c ": </dev/tcp/${1/://}" 2>&1) || status=$?
  case $status:$said in
    0:*) echo open ;;
    124:*) echo silent ;;
    *'Connection refused'*) echo refused ;;
    *'No route to host'* | *'is unreachable'* | *'not permitted'* | *'Permission denied'*) echo rejected ;;
    *) echo unknown ;;
  esac
}

dial_all() {
  local target started=0
  for target; do
    echo "$target $(dial "$target")" &
    if ((++started % simultaneous_dials == 0)); then wait; fi
  done
  wait
}

# A host refuses with a reset, and a firewall's "reject" with an ICMP message. The error is the
# same, but the kernel counts those messages. Other traffic may bring one, hence the repeats.
is_refused_by_icmp() {
  local before
  for _ in 1 2; do
    before=$(counter Icmp InDestUnreachs)
    [[ $(dial "$1") != open && $(counter Icmp InDestUnreachs) != "$before" ]] || return 1
  done
}

# send_datagrams ADDRESS:PORT COUNT
send_datagrams() {
  local sent
  for ((sent = 0; sent < $2; sent++)); do { echo >"/dev/udp/${1/://}"; } 2>/dev/null || true; done
}

# probe TCP_TARGETS UDP_TARGETS DATAGRAMS
probe() {
  local targets target answer answers before after deadline
  read -ra targets <<<"$1"
  before=$(counter Icmp InDestUnreachs)
  answers=$(dial_all "${targets[@]}")
  after=$(counter Icmp InDestUnreachs)
  deadline=$((SECONDS + 20))
  while read -r target answer; do
    if [[ $answer == refused && $after != "$before" ]] && ((SECONDS < deadline)) && is_refused_by_icmp "$target"; then
      answer=rejected
    fi
    if [[ -n $target ]]; then fact answer "$target" "$answer"; fi
  done <<<"$answers"
  # These come last, since they draw ICMP messages too.
  for target in $2; do send_datagrams "$target" "$3"; done
  fact unclaimed-datagrams "$(counter Udp NoPorts)"
}
