# Stops a host's pods while its kubelet is off.

# stop_static_pods UNIT...: in this order.
stop_static_pods() {
  local unit
  for unit; do call_driver "$unit" stop_containers; done
}

stop_all_pods() {
  crictl ps --quiet | xargs --no-run-if-empty --max-procs 16 --max-args 1 crictl stop --timeout 30 >/dev/null || true
  crictl pods --quiet --state ready | xargs --no-run-if-empty crictl stopp >/dev/null || true
}
