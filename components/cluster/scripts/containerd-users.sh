# What would stop with a containerd that is not Keelson's: its running containers, and Docker.
containerd_users() {
  local task namespace
  {
    # Containers outlive a daemon that is stopped, and a running one may keep its state elsewhere.
    for task in /run/containerd/io.containerd.runtime.*/*/*/init.pid; do
      if [[ -e $task ]]; then echo "${task#/run/containerd/*/}" | cut -d / -f 1,2; fi
    done
    systemctl --quiet is-active containerd || exit 0
    for namespace in $(timeout 10 ctr namespaces list --quiet); do
      timeout 10 ctr --namespace "$namespace" tasks list --quiet | sed "s|^|$namespace/|" || true
    done
  } 2>/dev/null | sort -u
  if systemctl --quiet is-active docker.service docker.socket || systemctl --quiet is-enabled docker.service docker.socket; then
    echo Docker
  fi 2>/dev/null
}
