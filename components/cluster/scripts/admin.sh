# kubectl with an admin's rights, on a control-plane host.

admin() { kubectl --kubeconfig /etc/kubernetes/admin.conf --cache-dir "$KEELSON/kubectl-cache" "$@"; }

# ask_cluster MODULE RESOURCES FILTER [JQ_ARGUMENT...]: runs a filter of MODULE.jq on a list of them all.
ask_cluster() {
  admin get "$2" --all-namespaces --request-timeout 60s --output json |
    jq --raw-output -L "$KEELSON/bin" "${@:4}" "include \"$1\"; $3"
}
