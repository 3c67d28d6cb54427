# containerd can neither restart nor stop the containers of a pod whose runtime it no longer has.

# runtime_names ROOT
runtime_names() { sed -nE 's/^\[plugins\..*\.containerd\.runtimes\.([^].]+)\]$/\1/p' "$1/etc/containerd/config.toml"; }

# has_no_pods_of NAMES: names the pods, if it has.
has_no_pods_of() {
  ! crictl pods --state ready --output json | jq --raw-output --arg names "$1" '
    .items[]? | select(.runtimeHandler | IN($names | split("\n")[]))
    | "Pod \(.metadata.namespace)/\(.metadata.name) runs with \(.runtimeHandler)."' | grep .
}

require_leaving_runtimes_unused() {
  local good=$KEELSON/units/runtime/good/files leaving
  [[ -e $good/etc/containerd/config.toml ]] || return 0
  leaving=$(runtime_names "$good" | grep -vxFf <(runtime_names "$SET/files")) || return 0
  wait_for 30 has_no_pods_of "$leaving" ||
    fail "$NODE_NAME would lose a runtime that pods use. Delete those pods or give them another runtimeClassName, then run pulumi up again."
}
