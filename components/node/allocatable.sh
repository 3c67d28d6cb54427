# shellcheck shell=bash
# A kubelet that starts admits its pods anew, and ends for good those that no longer fit, whatever
# their disruption budgets say.
# shellcheck source=components/node/resource-policy.sh
source "$KEELSON/bin/node/resource-policy.sh"

# pod_limits ROOT: the settings that decide how much pods may request.
pod_limits() {
  with_kubelet_settings "$1" '
    print setting("kubeReserved", "kube-reserved")
    print setting("systemReserved", "system-reserved")
    print setting("evictionHard", "eviction-hard")
    print setting("reservedSystemCPUs", "reserved-cpus")
    print last(setting("maxPods", "max-pods"))
    print last(setting("podsPerCore", "pods-per-core"))
    print "end"'
}

require_pods_to_fit() {
  local limits node pods lacks
  has_kubelet_files "$applied_kubelet_files" || return 0
  limits=$(pod_limits "$SET/files")
  [[ $limits != "$(pod_limits "$applied_kubelet_files")" ]] || return 0
  if [[ $IS_ONLY_NODE == false ]] && needs_drain; then return; fi
  # Without the API, this edit may be the cure. A value that cannot be read is for the kubelet to refuse.
  node=$(api GET "nodes/$NODE_NAME" 2>/dev/null) && pods=$(api GET "pods?fieldSelector=spec.nodeName=$NODE_NAME") || return 0
  lacks=$(echo "$node$pods" | jq --slurp --raw-output --arg limits "$limits" --from-file "$KEELSON/bin/node/allocatable.jq") || return 0
  [[ -z $lacks ]] ||
    fail "The kubelet on $NODE_NAME would end pods that no longer fit (${lacks//$'\n'/; }). Reserve less or raise maxPods," \
      "or move pods away first: kubectl drain $NODE_NAME --ignore-daemonsets, pulumi up, kubectl uncordon $NODE_NAME."
}
