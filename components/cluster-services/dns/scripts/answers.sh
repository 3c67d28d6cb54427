# shellcheck disable=SC2016 # The filters name variables of jq.
# Asks DNS pods what their users would. A subject is "cluster", "." for the upstream servers, or a stub domain.
source "$KEELSON/bin/host/dns-query.sh"

# reply_of ADDRESS SUBJECT: prints the pod's best reply, and fails unless that is an answer.
reply_of() {
  local questions question reply best=
  case $2 in
    cluster) questions=("$(requested .serviceName) 1") ;;
    # A site's resolver may refuse the root, and still knows the registry.
    .) questions=(". 2" "$(requested .outsideName) 1") ;;
    *) questions=("$2 6" "$2 1") ;;
  esac
  for question in "${questions[@]}"; do
    reply=$(dns_status "$1" 53 "${question% *}" "${question#* }")
    case $2:$reply in
      *:NOERROR) echo "$reply" && return ;;
      cluster:*) ;;
      *:NODATA | *:NXDOMAIN) best=${best:-$reply} ;;
    esac
  done
  echo "${best:-$reply}"
  [[ -n $best ]]
}

# Whether a server of a stub domain replies to this host at all.
has_living_server() {
  local server port
  while read -r server port; do
    [[ $(dns_status "$server" "$port" "$1" 6) == "no answer" ]] || return 0
  done < <(requested '.stubDomains[$zone][] | (capture("^\\[(?<ip>.*)\\]:(?<port>.*)") // capture("^(?<ip>[^:]*):(?<port>[^:]*)$") // { ip: ., port: 53 })
    | "\(.ip) \(.port)"' --arg zone "$1")
  return 1
}

# note_answers ADDRESS: prints "SUBJECT REPLY" for each that the pod answers. A dead server takes seconds, so all are asked at once.
note_answers() {
  local subject reply
  for subject in cluster . $(requested '.stubDomains | keys[]'); do
    { reply=$(reply_of "$1" "$subject") && echo "$subject $reply"; } &
  done | sort
}

# still_answers SUBJECT EARLIER_REPLY ADDRESS...: whether one of the pods does. Else it prints the reply.
still_answers() {
  local address reply="no answer"
  for address in "${@:3}"; do
    if reply=$(reply_of "$address" "$1"); then return; fi
  done
  # A new stub domain was unknown upstream, and its server may know only the names below it.
  if [[ $1 == *[!.]* && $2 == NXDOMAIN && $reply != "no answer" ]] && has_living_server "$1"; then return; fi
  echo "$reply"
  return 1
}

# check_answers ANSWERS POD NODE ADDRESS...: rejects the pod over the first subject that is no longer answered.
check_answers() {
  local subject before reply what
  while read -r subject before; do
    [[ -n $subject ]] || continue
    # A server skips a dead upstream only once it has found it so.
    if reply=$(wait_for 10 still_answers "$subject" "$before" "${@:4}" 2>&1); then continue; fi
    case $subject in
      cluster) what="does not resolve $(requested .serviceName)" ;;
      .) what="gets nothing from its upstream servers (dns.upstreamNameservers)" ;;
      *) what="gets nothing from the servers of $subject (dns.stubDomains)" ;;
    esac
    reject "$2" "$3" - "$what: the reply is \"$reply\", and the old pods' was $before"
  done <<<"$1"
}
