# kubectl with an admin's rights, on a control-plane host.

admin() { kubectl --kubeconfig /etc/kubernetes/admin.conf --cache-dir "$KEELSON/kubectl-cache" "$@"; }

# ask_cluster MODULE RESOURCES FILTER [JQ_ARGUMENT...]: runs a filter of MODULE.jq on a list of them all.
# The modules are joined as text, since jq 1.8.2 and its backports crash if one module includes another.
ask_cluster() {
  admin get "$2" --all-namespaces --request-timeout 60s --output json |
    jq --raw-output "${@:4}" "$(cat "$KEELSON"/bin/{host/pods,"$1"}.jq) $3"
}
