# shellcheck disable=SC2016 # The filters name variables of jq.
# The trial of a Deployment. Its strategy stops no old pod before a new one is ready.
source "${BASH_SOURCE[0]%/*}/../workload/trial.sh"

# A Deployment that is down takes any change, which may repair it. Pulumi then waits for it.
is_serving() { query '.status.availableReplicas > 0' --exit-status <<<"${live[$1]}" >/dev/null; }

labels_of() { query '.spec.selector.matchLabels | to_entries | map("\(.key)=\(.value)") | join(",")' <<<"${live[$1]}"; }

# is_rolled_out OBJECT AVAILABLE_PODS
is_rolled_out() { api get "$1" --output json | query "is_rolled_out($2)" --exit-status >/dev/null; }

go_back() { apply "$1" "${good[$1]}" && wait_for 180 is_rolled_out "$1" 1; }

# roll_out OBJECT: applies the change that `prepare` found, and follows each new pod until it is ready.
roll_out() {
  local labels earlier states state pod node address container detail start
  labels=$(labels_of "$1")
  earlier=$(list_pods "$labels" | query '[.items[].metadata.name]')
  begin "$1"
  local seen='' deadline=$((SECONDS + 60))
  while start=${EPOCHREALTIME-}; do
    states=$(list_pods "$labels" | query 'staying | select(.metadata.name | IN($earlier[]) | not) | pod_state' --argjson earlier "$earlier") || states=$seen
    if read -r state pod node address container detail < <(grep '^crashed ' <<<"$states" || grep -v '^ready ' <<<"$states") && [[ -n $state ]]; then
      judge "$state" "$pod" "$node" "$address" "$container" "$detail"
      deadline=$((SECONDS + 60))
    elif is_rolled_out "$1" .spec.replicas; then
      return
    elif [[ $states != "$seen" ]]; then
      deadline=$((SECONDS + 60))
    elif ((SECONDS >= deadline)); then
      fail "The rollout of $1 stands still. $(api get "$1" --output json | query '[.status.conditions[]?.message] | join(" ")')"
    fi
    seen=$states
    pause_after "$start"
  done
}
