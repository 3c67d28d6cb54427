#!/usr/bin/env bash
# Usage: trial.sh FOLDER. Asks one pod with the new settings, which takes no user's queries, all that
# the old pods answer. Only then does the Deployment change.
source "${BASH_SOURCE[0]%/*}/../workload/deployment.sh"
source "$KEELSON/bin/dns/answers.sh"
object=$(requested '.workloads | keys[0]')
trial_label=keelson.io/dns-trial

ready_pods() { list_pods "$1" | query 'staying | select(holds("Ready")) | pod_state'; }

# It waits, so that the trial pod does not outlive the run. One on a dead node would never go.
remove_trial_objects() {
  api delete pods,clusterrolebindings,clusterroles,serviceaccounts --selector "$trial_label" --grace-period 1 --timeout 15s >/dev/null 2>&1
}

clean_up() {
  [[ -z ${verdict-} ]] || echo "$verdict"
  if [[ -e $folder/trial-pod ]]; then remove_trial_objects && rm "$folder/trial-pod"; fi
}

# try_new_pod NODE ANSWERS
try_new_pod() {
  local name seen state pod node address container detail start
  : >"$folder/trial-pod"
  : >"$folder/unfinished"
  requested '.trialRights[]' | api apply --server-side --force-conflicts --validate=false --filename - >/dev/null
  name=$(jq --from-file "$KEELSON/bin/dns/trial-pod.jq" --arg node "$1" "$folder/request" |
    api create --validate=false --filename - --output name)
  while start=${EPOCHREALTIME-}; do
    seen=$(api get "$name" --output json | query pod_state) || seen="starting ${name#*/} - - - cannot be read"
    read -r state pod node address container detail <<<"$seen"
    if [[ $state == ready && $address != - ]]; then break; fi
    judge "$state" "$pod" "$node" "$address" "$container" "$detail"
    pause_after "$start"
  done
  check_answers "$2" "$pod" "$node" "$address"
}

prepare "$object"
is_missing "$object" || has_change "$object" || exit 0
# In a switch of providers the Deployment is missing, and these are the other one's.
old_pods=$(ready_pods k8s-app=kube-dns)
[[ -n $old_pods ]] || exit 0
while read -r _ _ node address _; do
  if reply_of "$address" cluster >/dev/null; then break; fi
done < <(head -n 3 <<<"$old_pods")
# `read` has emptied both if no pod resolved the Service.
[[ -n $address ]] || read -r _ _ node address _ <<<"$old_pods"
answers=$(note_answers "$address")
[[ -n $answers ]] || echo "No DNS pod answers $NODE_NAME, so the new ones need only become ready."

verdict="DNS was left as it was, and the new settings took no user's query."
try_new_pod "$node" "$answers"
verdict=
api delete pods --selector "$trial_label" --grace-period 1 --wait=false >/dev/null

# What is missing, Pulumi creates next.
has_change "$object" && [[ -n $(api get "serviceaccount/${object#*/}" --ignore-not-found --output name) ]] || exit 0
is_serving "$object" || exit 0
roll_out "$object"
new_pods=$(ready_pods "$(labels_of "$object")")
read -r _ pod node _ <<<"$new_pods"
mapfile -t addresses < <(cut -d ' ' -f 4 <<<"$new_pods")
# A server that forwards to the DNS Service got its answers from the old pods until now.
check_answers "$answers" "$pod" "$node" "${addresses[@]}"
accept
