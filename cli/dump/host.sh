# shellcheck shell=bash
# Usage: bash -s CLAIM host LINES. Reads no file that holds a credential.

journal() { journalctl --quiet --no-pager --utc --output short-iso "$@"; }

# crictl keeps the standard error of a container apart, and the log needs both streams.
container_log() { crictl logs --timestamps --tail "$1" "$2" 2>&1; }

# A previous container may have been garbage-collected, which is no failure of the dump.
previous_log() { container_log "$@" || true; }

# collect_static_pod LINES UNIT: these logs need neither the API nor the kubelet.
collect_static_pod() {
  local id name=$2 reader=container_log
  for id in $(crictl ps --all --quiet --last 2 --label io.kubernetes.pod.namespace=kube-system \
    --label "io.kubernetes.pod.name=$2-$(cut -d / -f 2 "$KEELSON/claim")" 2>/dev/null); do
    capture "pods/$name.log" "$reader" "$1" "$id"
    name=$2.previous reader=previous_log
  done
}

collect_host() {
  local file folder unit
  for file in /etc/kubernetes/manifests/*; do
    if [[ -f $file ]]; then capture "manifests/${file##*/}" cat "$file"; fi
  done
  capture containers.txt crictl ps --all
  capture journal/kubelet.log journal --lines "$1" --unit kubelet
  capture journal/containerd.log journal --lines "$1" --unit containerd
  # Alone, a pattern that matches nothing is an error.
  capture journal/keelson.log journal --lines "$1" --unit keelson-network --unit 'keelson-*'
  for folder in "$KEELSON"/units/*; do
    unit=${folder##*/}
    if [[ -s $folder/log ]]; then capture "units/$unit.log" tail -n "$1" "$folder/log"; fi
    if [[ -e $folder/good/files/etc/kubernetes/manifests/$unit.yaml ]]; then collect_static_pod "$1" "$unit"; fi
  done
}

collect "$@"
