# shellcheck shell=bash
# What an operator does around kubeadm on one host. Sent after its variables, and followed by a call.
set -euo pipefail

# side_by_side COMMAND ARGUMENT...: runs the command once for each argument.
side_by_side() {
  local argument job jobs=()
  for argument in "${@:2}"; do
    "$1" "$argument" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
}

# fetch "URL CHECKSUM_URL DESTINATION": a tarball's destination is a folder.
fetch() {
  local url checksum_url destination file digest
  read -r url checksum_url destination <<<"$1"
  file=$(mktemp -p /var/tmp)
  curl --fail --silent --show-error --output "$file" "$url"
  digest=$(sha256sum <"$file")
  [[ $(curl --fail --silent --show-error "$checksum_url") == *"${digest%% *}"* ]]
  if [[ $url == *gz ]]; then
    mkdir -p "$destination"
    tar --extract --gzip --transform 's|.*/||' --file "$file" --directory "$destination"
    rm "$file"
  else
    chmod 755 "$file"
    mv "$file" "$destination"
  fi
}

fetch_all() {
  local lines
  mapfile -t lines <<<"$DOWNLOADS"
  side_by_side fetch "${lines[@]}"
}

pull() { crictl pull "$1" >/dev/null; }

pull_all() { side_by_side pull "$@"; }

write() { mkdir -p "${1%/*}" && cat >"$1"; }

install_runtime() {
  write /etc/containerd/config.toml <<<"$CONTAINERD_CONFIG"
  write /etc/containerd/certs.d/registry.k8s.io/hosts.toml <<<"$REGISTRY_CONFIG"
  write /etc/containerd/certs.d/docker.io/hosts.toml <<<"$DOCKER_HUB_CONFIG"
  write /etc/crictl.yaml <<<'runtime-endpoint: unix:///run/containerd/containerd.sock'
  write /etc/systemd/system/containerd.service <<'UNIT'
[Service]
Type=notify
ExecStart=/usr/local/bin/containerd
Restart=always
Delegate=yes
KillMode=process
[Install]
WantedBy=multi-user.target
UNIT
}

install_kubelet() {
  mkdir -p /etc/kubernetes/manifests
  write /etc/systemd/system/kubelet.service <<'UNIT'
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml \
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf \
  $KUBELET_KUBEADM_ARGS
Restart=always
RestartSec=2
[Install]
WantedBy=multi-user.target
UNIT
}

# The cheapest pod network there is: a bridge, and a fixed route to each peer.
install_network() {
  local peer
  sysctl -qw net.ipv4.ip_forward=1
  write /etc/cni/net.d/10-pods.conflist <<JSON
{ "cniVersion": "1.0.0", "name": "pods", "plugins": [
  { "type": "bridge", "isDefaultGateway": true, "ipam": { "type": "host-local", "subnet": "10.244.${ADDRESS##*.}.0/24" } }
] }
JSON
  for peer in $PEERS; do ip route replace "10.244.${peer##*.}.0/24" via "$peer"; done
}

prepare() {
  apt-get update >/dev/null
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends curl iptables >/dev/null
  fetch_all
  install_runtime
  install_kubelet
  install_network
  systemctl daemon-reload
  systemctl --quiet enable kubelet
  systemctl --quiet enable --now containerd
}

restart_kubelet() {
  mv /usr/local/bin/kubelet.new /usr/local/bin/kubelet
  systemctl restart kubelet
}
