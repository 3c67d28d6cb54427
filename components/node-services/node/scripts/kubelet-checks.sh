# Whether the kubelet does its job (host/checks.sh).
source "$KEELSON/bin/host/pod-checks.sh"
source "$KEELSON/bin/host/resolver.sh"
kubelet_config=/var/lib/kubelet/config.yaml

kubelet_started_at() { date --date "$(TZ=UTC systemctl show --property ExecMainStartTimestamp --value kubelet)" +%s; }

# A kubelet first looks for pressure once it has opened this socket, and may find no statistics yet.
# It looks again ten seconds later, and reports its status every ten seconds.
has_had_time_to_report() { (($(date +%s) - $(stat --format %Y /var/lib/kubelet/device-plugins/kubelet.sock) >= 24)); }

# Some versions send no status while nothing has changed, but each renews its lease at once.
has_reported() {
  local renewed state
  renewed=$(ask_about "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/$NODE_NAME" .spec.renewTime) &&
    (($(date --date "$renewed" +%s) >= $(kubelet_started_at))) &&
    state=$(ask_about "nodes/$NODE_NAME" kubelet_state) && [[ $state == *" v$VERSION"* ]] && return
  fail "The kubelet on $NODE_NAME has not reported to the API."
}

# has_condition TYPE STATUS
has_condition() {
  local found
  found=$(ask_about "nodes/$NODE_NAME" ".status.conditions[] | select(.type == \"$1\") | \"\\(.status): \\(.message)\"") || return 1
  [[ $found == "$2:"* ]] || fail "Node $NODE_NAME has the condition $1=$found."
}

# Only the kubelet gives a failed pod a reason: it has evicted it, or has refused it after a restart.
ended_pods() {
  ask_about "pods?fieldSelector=spec.nodeName=$NODE_NAME,status.phase=Failed" \
    '.items[] | select(.status.reason and .status.reason != "DeadlineExceeded" and .metadata.annotations["kubernetes.io/config.mirror"] == null)
      | "\(.metadata.uid) \(.metadata.namespace)/\(.metadata.name) (\(.status.reason))"'
}

# ends_no_pod UID...: but those. Going back does not bring a pod back.
ends_no_pod() {
  local pods
  [[ $SET == */next ]] || return 0
  pods=$(ended_pods) || return 1
  pods=$(echo "$pods" | grep -vFf <(printf '%s\n' "$@") | cut -s -d ' ' -f 2-) || true
  [[ -z $pods ]] || fail "The kubelet on $NODE_NAME has ended pods: ${pods//$'\n'/, }."
}

serves_the_api_servers() {
  curl --silent --show-error --insecure --output /dev/null --noproxy '*' --max-time 5 "https://$NODE_ADDRESS:10250/healthz" ||
    fail "The kubelet on $NODE_NAME does not serve on port 10250, so kubectl logs and exec would fail."
}

# DNS pods forward to these, and would fail only at their next start.
passes_on_a_resolver() {
  local file
  file=$(sed -n 's/^resolvConf: "\?\([^"]*\)"\?$/\1/p' "$kubelet_config")
  [[ -z $file ]] || has_resolver_for_pods "$file" || fail "resolvConf names $file, which on $NODE_NAME lists no server that a pod can reach."
}

has_resolver_for_pods() { [[ -n $(nameservers "$1" | grep -v '^127\.\|^::1$' || true) ]]; }

node_checks() {
  local pressure
  printf '%s\n' has_reported "has_condition Ready True"
  for pressure in Memory Disk PID; do echo "check_within 10 has_condition ${pressure}Pressure False"; done
}

# Only new settings are worth the wait for a report. They come before the pod, which needs room.
checks() {
  local ended
  has_effect restart || return 0
  if ! changes_path "$kubelet_config" && ! changes_path /etc/kubernetes/kubelet.conf.d/05-reserved.conf &&
    ! changes_path /etc/systemd/system/kubelet.service; then
    pod_checks && node_checks
    return
  fi
  echo has_had_time_to_report
  node_checks
  pod_checks
  if ended=$(ended_pods); then echo "check_within 10 ends_no_pod none $(echo "$ended" | cut -d ' ' -f 1 | paste -s -d ' ')"; fi
  echo serves_the_api_servers
  if (passes_on_a_resolver); then echo passes_on_a_resolver; fi
}
