# The driver of a scheduler.
source "$KEELSON/bin/host/static-pod.sh"
source "$KEELSON/bin/host/probe-pod.sh"
source "$KEELSON/bin/control-plane/lease.sh"
pods=/api/v1/namespaces/kube-system/pods

# It serves no request, and neither needs the controller manager nor is needed by it.
shares_host() { :; }

# No node has this label, so the pod never runs. A scheduler that works says so in its status.
schedules_pods() {
  local pod
  pod=$(probe_pod keelson-probe | jq '.spec.nodeSelector = { "keelson.io/probe": "never" }')
  is_noticed "$pods" 'any(.status.conditions[]?; .type == "PodScheduled")' "$pod" || fail "No scheduler acts on a new pod."
}

checks() {
  echo can_take_lease
  if has_new_settings; then echo schedules_pods; fi
}

end_checks() { if [[ $1 == *schedules_pods* ]]; then delete_probe "$pods"; fi; }
