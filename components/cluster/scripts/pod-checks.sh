# Whether a new pod works on this node (host/checks.sh). It is a static pod, which takes no right in
# the API, and the host's own tools try its network from inside.
source "$KEELSON/bin/host/probe-pod.sh"
source "$KEELSON/bin/host/drain.sh"
source "$KEELSON/bin/host/dns-query.sh"
probe_manifest=/etc/kubernetes/manifests/keelson-probe.json

pod_checks() { printf '%s\n' pod_starts pod_reaches_a_service pod_resolves_names; }

probe_name() { echo "$(jq --raw-output .metadata.name "$probe_manifest")-$NODE_NAME"; }

probe_container() { crictl ps --quiet --label "io.kubernetes.pod.name=$(probe_name)" | grep .; }

probe_process() {
  local container
  [[ -e $probe_manifest ]] && container=$(probe_container) &&
    crictl inspect --output go-template --template '{{.info.pid}}' "$container"
}

# On a full node, the kubelet would evict another pod for a static one.
node_is_full() {
  local room
  room=$(ask_about "nodes/$NODE_NAME" .status.allocatable.pods) || fail "The API does not answer on $NODE_NAME."
  (($(crictl pods --quiet --state ready | wc -l) >= room))
}

# The scheduler may have filled the node since the checks passed.
has_no_probe() { ${passed_before-false} && [[ ! -e $probe_manifest ]] && node_is_full; }

add_probe() {
  if node_is_full; then fail "$NODE_NAME has no room for another pod."; fi
  probe_pod "keelson-probe-$RANDOM$RANDOM" >"${probe_manifest%/*}/.probe" && mv "${probe_manifest%/*}/.probe" "$probe_manifest"
}

pod_starts() {
  [[ -e $probe_manifest ]] || (add_probe) || { has_no_probe && return; } || return 1
  probe_container >/dev/null && return
  echo "A new pod does not start on $NODE_NAME."
  may_be_last_poll || return 1
  journalctl --quiet --unit kubelet --lines 200 --output cat | grep -F "$(probe_name)" | grep '^E' | tail -n 1
  return 1
}

pod_reaches_a_service() {
  local process start=${SERVICE_CIDR%/*}
  if has_no_probe; then return; fi
  process=$(probe_process) && nsenter --target "$process" --net curl --silent --show-error --insecure --output /dev/null \
    --noproxy '*' --max-time 3 "https://${start%.*}.$((${start##*.} + 1))/livez" && return
  fail "A new pod on $NODE_NAME does not reach the Service kubernetes."
}

pod_resolves_names() {
  local process server='' status='' name=kubernetes.default.svc.$CLUSTER_DOMAIN
  if has_no_probe; then return; fi
  # shellcheck disable=SC2016 # The inner shell expands them.
  process=$(probe_process) && server=$(awk '$1 == "nameserver" { print $2; exit }' "/proc/$process/root/etc/resolv.conf") &&
    status=$(nsenter --target "$process" --net bash -c 'source "$0" && dns_status "$@"' "$KEELSON/bin/host/dns-query.sh" \
      "$server" 53 "$name") && [[ $status == NOERROR ]] && return
  # The drain may have evicted the only DNS pod, and then the host gets no answer either.
  if ${passed_before-false} && [[ -e $KEELSON/vacated && -n $server && $(dns_status "$server" 53 "$name") != NOERROR ]]; then return; fi
  fail "A new pod on $NODE_NAME does not resolve Services through its DNS server $server: ${status:-no answer}."
}

end_checks() {
  local name
  [[ -e $probe_manifest ]] || return 0
  name=$(probe_name) || true
  rm -f "$probe_manifest"
  crictl pods --quiet --label "io.kubernetes.pod.name=$name" | xargs --no-run-if-empty crictl stopp &>/dev/null || true
}
