source "$KEELSON/bin/host/service.sh"

# A control-plane node's kubelet or containerd should leave its static pods running, but may not.
gate() {
  local pod
  is_running || return 0
  for pod in etcd kube-apiserver; do
    if is_applied "$pod"; then call_driver "$pod" require_spare; fi
  done
}
