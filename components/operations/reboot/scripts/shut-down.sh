#!/usr/bin/env bash
# Usage: shut-down.sh REQUEST. Drains the node, stops its pods in order, and has it rebooted.
# shellcheck source=components/operations/reboot/scripts/requests.sh
source "${BASH_SOURCE[0]%/*}/requests.sh"
# shellcheck source=components/cluster/scripts/containers.sh
source "$KEELSON/bin/host/containers.sh"

list_healthy_units() {
  local unit
  for unit in runtime kubelet balancer etcd kube-{apiserver,controller-manager,scheduler} floating-address pod-network; do
    if is_up "$unit"; then echo "$unit"; fi
  done
}

pass_gates() {
  is_applied etcd || return 0
  (
    use_driver etcd good
    require_no_dead_members
    gate
    use_driver kube-apiserver good
    gate
  )
}

# systemd would end all containers at once, etcd under the API server's last requests.
stop_pods() {
  systemctl stop kubelet
  stop_static_pods kube-apiserver etcd
  stop_all_pods
}

# With the door shut, the next command cannot connect before the host is back.
close_ssh_and_reboot() {
  local unit doors=()
  for unit in ssh{,d}.{socket,service}; do
    if systemctl --quiet is-active "$unit"; then doors+=("$unit"); fi
  done
  systemd-run --quiet --collect --unit keelson-reboot bash "$KEELSON/bin/maintenance/power-cycle.sh" "${doors[@]}"
  if ((${#doors[@]})); then systemctl stop "${doors[@]}"; fi
}

give_up() {
  systemctl start kubelet
  reopen || true
  echo "$NODE_NAME was not rebooted."
}

lock "$KEELSON/lock"
use_driver kubelet good
trap give_up EXIT
list_healthy_units >"$were_up"
vacate_node controlled_pods
pass_gates
stop_pods
mark_pending "$1"
close_ssh_and_reboot
trap - EXIT
