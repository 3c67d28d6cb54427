# Asks a DNS server one question. A blank host has no dig, and getent would ask the host's resolver.

# dns_question NAME TYPE_NUMBER: the packet, as escapes for printf.
dns_question() {
  local label labels
  printf '%s' '\x4b\x45\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00'
  IFS=. read -r -a labels <<<"${1%.}"
  for label in "${labels[@]}"; do printf '\\x%02x%s' "${#label}" "$label"; done
  printf '\\x00\\x00\\x%02x\\x00\\x01' "$2"
}

# dns_status SERVER PORT NAME [TYPE_NUMBER]: prints NOERROR, NODATA, NXDOMAIN, SERVFAIL, REFUSED or "no answer".
dns_status() {
  local header
  # bash would send a packet for each line, and a length or type of 10 is a line end. dd sends one.
  read -r -a header < <({
    printf '%b' "$(dns_question "$3" "${4:-1}")" | dd bs=512 iflag=fullblock status=none >&3 &&
      timeout 3 dd bs=512 count=1 status=none <&3 | od -An -tu1 -N8
  } 2>/dev/null 3<>"/dev/udp/$1/$2") || true
  if ((${#header[@]} < 8)); then echo "no answer" && return; fi
  case $((header[3] % 16)) in
    0) if ((header[6] + header[7] > 0)); then echo NOERROR; else echo NODATA; fi ;;
    3) echo NXDOMAIN ;;
    5) echo REFUSED ;;
    *) echo SERVFAIL ;;
  esac
}
