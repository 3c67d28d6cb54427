# Sent after strays.sh.

on_node_static_pods() {
  RUNNING_PODS=$(timeout 10 bash "$KEELSON/bin/host/running-pods.sh" 2>/dev/null) || true
  export RUNNING_PODS
}

on_unit_stray_manifests() {
  local path
  [[ -e $KEELSON/units/$1/good/files/etc/kubernetes/manifests/$1.yaml ]] || return 0
  while read -r path; do
    fact drift "$1" "${path##*/} is a second manifest, and is moved to $BACKUPS" restart
  done < <(stray_manifests "$1")
}
