# The driver of the local API balancer. Its health URL answers with the backends in use.
source "$KEELSON/bin/host/static-pod.sh"

healthy() {
  local in_use
  in_use=$(answers "$HEALTH_URL") && [[ $in_use == "$BACKENDS" ]] && is_running
}

leads_to_the_api() { kubelet_reaches_api || fail "The balancer on $NODE_NAME leads to no API server."; }

checks() { if has_effect restart; then echo leads_to_the_api; fi; }

# On this signal HAProxy starts a new worker, and the old one keeps its connections.
reload() {
  kill -USR2 "$(crictl inspect --output go-template --template '{{.info.pid}}' "$(containers)")"
}
