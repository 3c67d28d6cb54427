# A kubelet tries to start a changed static pod while the old one still stops, and then not again for
# 10 to 15 seconds, unless the mirror pod changes. That takes an admin, whom only the control plane has.
source "$KEELSON/bin/host/admin.sh"

# hurry_kubelet CONDITION: saves time, and no more. Without the API the kubelet's own retry does the work.
hurry_kubelet() {
  local attempt
  [[ -e /etc/kubernetes/admin.conf ]] || return 0
  for attempt in {1..8}; do
    sleep 0.7
    if "$1"; then return; fi
    admin patch pod "$UNIT-$NODE_NAME" --namespace kube-system --request-timeout 2s --type merge \
      --patch "{\"metadata\": {\"annotations\": {\"keelson.io/nudge\": \"$$-$attempt\"}}}" &>/dev/null || return 0
  done
}
