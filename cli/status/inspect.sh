# shellcheck shell=bash
# Usage: bash -s CLAIM. Says what the survey does not, and changes nothing. Sent after base.sh and admin.sh.

# detail KEY FILTER [JQ_OPTION...] <JSON: a fact whose value is JSON. Fails on empty input.
detail() {
  local json
  json=$(jq --compact-output --ascii-output "${@:3}" "$2") && [[ -n $json ]] && fact "$1" "$json"
}

inspect_restarts() {
  local service count
  for service in containerd kubelet; do
    count=$(systemctl show --property NRestarts --value "$service") || continue
    if [[ $count =~ ^[1-9][0-9]*$ ]]; then fact restarts "[{\"name\":\"$service\",\"count\":$count}]"; fi
  done
  # The runtime also lists the containers of a pod's earlier incarnations.
  crictl ps --all --label io.kubernetes.pod.namespace=kube-system --output json | detail restarts '
    .containers | map({name: "\(.labels["io.kubernetes.pod.name"])/\(.metadata.name)",
      count: (.metadata.attempt // 0), at: (.createdAt | tonumber / 1e9 | floor)})
    | group_by(.name) | map(max_by([.at, .count]) | select(.count > 0) | .at |= todate)'
}

# shellcheck disable=SC2016,SC2154 # The variables are jq's, and the driver sets client_url.
inspect_member() (
  # shellcheck source=/dev/null
  source "$KEELSON/bin/host/library.sh"
  use_driver etcd good
  { ask "$client_url" endpoint status --write-out json && ask "$client_url" member list --consistency s --write-out json; } |
    detail member 'select(length == 2) | .[1].members as $members | .[0][0].Status as $own | $own | {
      leader: first(($members[] | select(.ID == $own.leader) | .name), null),
      sizeBytes: .dbSize, usedBytes: .dbSizeInUse, quotaBytes: (.dbSizeQuota // 2147483648),
      isLearner: (.isLearner // false), alarms: [.errors[]? | capture("alarm:(?<name>[A-Z]+)").name]}' --slurp
)

# A raw request needs no discovery, which kubectl would store on the host.
inspect_api() {
  admin get --request-timeout 10s --raw /api/v1/nodes | detail api-nodes '[.items[] | {
    name: .metadata.name, version: (.status.nodeInfo.kubeletVersion // "" | ltrimstr("v")),
    isCordoned: (.spec.unschedulable // false),
    conditions: [.status.conditions[]? | select(.status == "True") | .type]}]' || return
  admin get --request-timeout 10s --raw /api/v1/namespaces/kube-system/pods | detail api-pods '[.items[]
    | select(.metadata.deletionTimestamp == null and (.status.phase | IN("Succeeded", "Failed") | not))
    | {name: .metadata.name, node: .spec.nodeName, reason: first(.status
      | (.conditions[]? | select(.reason == "Unschedulable") | .reason),
        (.initContainerStatuses[]?, .containerStatuses[]? | (.state.waiting.reason // "" | select(test("BackOff|Err|Invalid"))),
          (select(.restartCount > 0 and (.state.terminated.exitCode // 0) != 0) | "CrashLoopBackOff")))}]'
}

inspect() {
  local timer=/etc/systemd/system/keelson-backup.timer
  is_claimed_by "$1" && [[ ! -e $KEELSON/asleep ]] || return 0
  inspect_restarts
  [[ -e $KEELSON/units/etcd/good ]] || return 0
  if [[ -e $timer ]]; then fact backups-since "$(stat -c %Y "$timer")"; fi
  inspect_member
  bash "$KEELSON/bin/renewal/secret-expiries.sh"
  inspect_api
}

# What does not answer is left out, and that is the finding.
inspect "$1" </dev/null 2>/dev/null || true
