#!/usr/bin/env bash
# Usage: shut-down.sh REQUEST. Drains the node, stops its pods in order, and has it rebooted.
source "${BASH_SOURCE[0]%/*}/requests.sh"
source "$KEELSON/bin/host/own-drain.sh"
source "$KEELSON/bin/host/containers.sh"

list_healthy_units() {
  local unit
  for unit in runtime kubelet balancer etcd kube-{apiserver,controller-manager,scheduler} floating-address pod-network; do
    if is_up "$unit"; then echo "$unit"; fi
  done
}

pass_gates() {
  is_applied etcd || return 0
  bash "$KEELSON/bin/etcd/ctl.sh" remove-dead-members
  call_driver etcd gate
  call_driver kube-apiserver gate
}

# systemd would end all containers at once, etcd under the API server's last requests.
stop_pods() {
  systemctl stop kubelet
  stop_static_pods kube-apiserver etcd
  stop_all_pods
}

# With SSH stopped, the next command cannot connect before the host is back.
close_ssh_and_reboot() {
  local unit ssh_units=()
  for unit in ssh{,d}.{socket,service}; do
    if systemctl --quiet is-active "$unit"; then ssh_units+=("$unit"); fi
  done
  systemd-run --quiet --collect --unit keelson-reboot bash "$KEELSON/bin/maintenance/power-cycle.sh" "${ssh_units[@]}"
  if ((${#ssh_units[@]})); then systemctl stop "${ssh_units[@]}"; fi
}

give_up() {
  systemctl start kubelet
  uncordon_if_drained || true
  echo "$NODE_NAME was not rebooted."
}

lock "$KEELSON/lock"
trap give_up EXIT
list_healthy_units >"$were_up"
drain_own_node controlled_pods
pass_gates
stop_pods
mark_pending "$1"
close_ssh_and_reboot
trap - EXIT
