# A kubelet that starts admits its pods anew, and ends for good those that no longer fit, whatever
# their disruption budgets say.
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

# ask_about_room LIMITS FILTER: runs a filter of allocatable.jq on this Node and its pods.
ask_about_room() {
  local node pods
  node=$(api GET "nodes/$NODE_NAME" 2>/dev/null) && pods=$(api GET "pods?fieldSelector=spec.nodeName=$NODE_NAME") || return 1
  echo "$node$pods" | jq --slurp --raw-output --arg limits "$1" -L "$KEELSON/bin/node" "include \"allocatable\"; $2"
}

# In bytes, as the kubelet counts it for evictions. The second file is that of cgroup v1.
memory_of_pods() {
  local usage
  for usage in /sys/fs/cgroup/{kubepods.slice/memory.current,memory/kubepods.slice/memory.usage_in_bytes}; do
    [[ -e $usage ]] || continue
    echo $(($(<"$usage") - $(awk '/inactive_file / { bytes = $2 } END { print bytes }' "${usage%/*}/memory.stat")))
    return
  done
  echo 0
}

# room_under ROOT: the CPU and memory that the pods leave under the kubelet's files there. Unknown is none.
room_under() {
  ask_about_room "$(pod_limits "$1")" "room(\$limits; $(memory_of_pods)) | { cpu: (.cpu // 0), memory: (.memory // 0) }" ||
    echo '{ "cpu": 0, "memory": 0 }'
}

require_pods_to_fit() {
  local limits lacks
  has_kubelet_files "$applied_kubelet_files" || return 0
  limits=$(pod_limits "$SET/files")
  [[ $limits != "$(pod_limits "$applied_kubelet_files")" ]] || return 0
  if [[ $IS_ONLY_NODE == false ]] && needs_drain; then return; fi
  # Without the API, this edit may be the cure. A value that cannot be read is for the kubelet to refuse.
  lacks=$(ask_about_room "$limits" "lacks(\$limits)") || return 0
  [[ -z $lacks ]] ||
    fail "The kubelet on $NODE_NAME would end pods that no longer fit (${lacks//$'\n'/; }). Reserve less or raise maxPods," \
      "or move pods away first: kubectl drain $NODE_NAME --ignore-daemonsets, pulumi up, kubectl uncordon $NODE_NAME."
}
