#!/usr/bin/env bash
# Usage: finish.sh CLAIM REQUEST. Restarts what on this node remembers the cluster from before the
# restore, and notes that the request is met.
# shellcheck source=components/restore/requests.sh
source "${BASH_SOURCE[0]%/*}/requests.sh"
begin_step "$1"
if grep -qsxF -- "$2" "$folder/done"; then exit; fi
lock "$KEELSON/lock"

# kube-proxy, DNS and the like. The static pods have started anew already, or remember nothing.
stop_system_containers() {
  local pod
  crictl pods --namespace '^kube-system$' --state ready --output json |
    jq --raw-output '.items[] | select(.annotations["kubernetes.io/config.source"] == "api") | .id' |
    while read -r pod; do crictl ps --quiet --pod "$pod"; done |
    xargs --no-run-if-empty --max-procs 16 --max-args 1 crictl stop --timeout 10 >/dev/null || true
}

if [[ $NODE_ROLE == worker ]]; then
  systemctl restart kubelet
  wait_for 120 is_up kubelet || fail "The kubelet on $NODE_NAME is not healthy after the restore. Read journalctl -u kubelet there."
fi
stop_system_containers
printf '%s\n' "$2" >>"$folder/done"
sync "$folder/done"
