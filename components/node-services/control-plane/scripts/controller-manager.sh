# The driver of a controller manager. A leader that stops keeps its lease, and no controller would
# run until that ends, 15 seconds later. So the lease is given up for it.
source "$KEELSON/bin/host/static-pod.sh"
source "$KEELSON/bin/host/probe-pod.sh"
source "$KEELSON/bin/control-plane/lease.sh"
deployments=/apis/apps/v1/namespaces/kube-system/deployments

shares_host() { :; }

runs_controllers() {
  local deployment
  deployment=$(probe_pod keelson-probe | jq '{ apiVersion: "apps/v1", kind: "Deployment", metadata, spec: {
      replicas: 0, selector: { matchLabels: .metadata.labels }, template: { metadata: { labels: .metadata.labels }, spec } } }')
  is_noticed "$deployments" .status.observedGeneration "$deployment" || fail "No controller manager acts on a new Deployment."
}

checks() {
  echo can_take_lease
  if has_new_settings; then echo runs_controllers; fi
}

end_checks() { if [[ $1 == *runs_controllers* ]]; then delete_probe "$deployments"; fi; }

on_lease() { admin "$1" lease "$UNIT" --namespace kube-system --request-timeout 2s "${@:2}"; }

# Prints the lease's holder, if that is this host's process. Hosts may share a name, so it is asked too.
own_leadership() {
  local holder metrics
  holder=$(on_lease get --output 'jsonpath={.spec.holderIdentity}') && [[ $holder == "$(uname -n)"_* ]] &&
    metrics=$(admin get --raw /metrics --server "${HEALTH_URL%/*}" --insecure-skip-tls-verify --request-timeout 2s) &&
    [[ $metrics == *"leader_election_master_status{name=\"$UNIT\"} 1"* ]] && echo "$holder"
}

before_swap() {
  leader=''
  if is_applied "$UNIT"; then leader=$(own_leadership 2>/dev/null) || true; fi
  note_old_pod
}

# If this fails, the lease ends by itself.
after_stop() {
  [[ -n $leader ]] || return 0
  local field='"path": "/spec/holderIdentity"'
  on_lease patch --type json &>/dev/null \
    --patch "[{\"op\": \"test\", $field, \"value\": \"$leader\"}, {\"op\": \"replace\", $field, \"value\": \"\"}]" || true
}
