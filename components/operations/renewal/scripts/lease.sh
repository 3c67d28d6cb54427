# shellcheck disable=SC2016 # The filters name variables of jq.
# The Lease that keeps renewals to one node at a time. A control-plane host holds it for workers too.
source "$KEELSON/bin/host/admin.sh"
leases=/apis/coordination.k8s.io/v1/namespaces/kube-system/leases

# ask_api VERB PATH [FLAG...]
ask_api() { admin --request-timeout 10s "$1" --raw "${@:2}"; }

# look_up COLLECTION NAME: prints the object, or null. Fails only if the API does not answer.
look_up() { ask_api get "$1?fieldSelector=metadata.name=$2" | jq --compact-output '.items[0]'; }

# turn_seconds WINDOW: how long one step may take.
turn_seconds() { clamp $(($1 / 2)) 30 900; }

# write_lease HOLDER SECONDS: fails if another host holds it, or writes it first.
write_lease() {
  local found lease
  found=$(look_up "$leases" keelson-renewal) || return 1
  # Some versions of jq read dates in the local zone.
  lease=$(TZ=UTC jq --exit-status --arg self "$NODE_NAME" --arg holder "$1" --argjson seconds "$2" '
    def age: now - (.renewTime // "1970-01-01T00:00:00Z" | sub("\\.\\d+"; "") | fromdate) | fabs;
    select(.spec // {} | (.holderIdentity // "" | . == "" or . == $self) or age > .leaseDurationSeconds)
    | { apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: (.metadata // { name: "keelson-renewal" }),
        spec: { holderIdentity: $holder, leaseDurationSeconds: $seconds, renewTime: (now | todate | sub("Z"; ".000000Z")) } }' <<<"$found") &&
    [[ -n $lease ]] || return 1
  if [[ $found == null ]]; then
    ask_api create "$leases" --filename - <<<"$lease"
  else
    ask_api replace "$leases/keelson-renewal" --filename - <<<"$lease"
  fi >/dev/null
}

# take_lease WINDOW: each step takes it again. It outlasts the step, during which the API may be away.
take_lease() { write_lease "$NODE_NAME" $(($(turn_seconds "$1") * 2)) && holds_lease=true; }

# If this fails, the Lease ends by itself.
release_lease() {
  if ${holds_lease-false}; then wait_for 10 write_lease '' 1 || true; fi
  holds_lease=false
}
