# shellcheck shell=bash
# Usage: bash -s CLAIM PART ARGUMENT... Asks the API, on a control-plane host. Needs admin.sh.

# Kinds are listed, not discovered: a custom resource may keep a password in any field.
cluster_kinds=nodes,namespaces,persistentvolumes,storageclasses,runtimeclasses,priorityclasses,apiservices
cluster_kinds+=,mutatingwebhookconfigurations,validatingwebhookconfigurations
namespaced_kinds=pods,deployments,replicasets,statefulsets,daemonsets,jobs,cronjobs,configmaps
namespaced_kinds+=,services,endpointslices,ingresses,networkpolicies,persistentvolumeclaims
namespaced_kinds+=,poddisruptionbudgets,horizontalpodautoscalers,resourcequotas,limitranges
namespaced_kinds+=,serviceaccounts,roles,rolebindings

ask_api() { admin "$@" --request-timeout 60s; }

# Secrets are read only so that their values can be redacted from all the rest.
secret_values() {
  ask_api get secrets --all-namespaces --field-selector 'type!=helm.sh/release.v1' --output json |
    jq --compact-output '[.items[].data // {}]'
}

collect_cluster() {
  # A raw request spares the retries of discovery.
  admin get --raw /version --request-timeout 10s >/dev/null || fail "the API does not answer there."
  capture secrets secret_values
  capture objects ask_api get "$cluster_kinds" --output json
  capture version.json ask_api get --raw /version
  capture nodes.txt ask_api get nodes --output wide
  capture node-events.txt ask_api get events --all-namespaces --field-selector involvedObject.kind=Node
}

collect_namespace() {
  capture objects ask_api get "$namespaced_kinds" --namespace "$1" --output json
  capture pods.txt ask_api get pods --namespace "$1" --output wide
  capture events.txt ask_api events --namespace "$1"
}

# collect_logs LINES NAMESPACE/POD/CONTAINER[.previous]...
collect_logs() {
  local log namespace pod container previous
  for log in "${@:2}"; do
    IFS=/ read -r namespace pod container <<<"${log%.previous}"
    if [[ $log == *.previous ]]; then previous=true; else previous=false; fi
    capture "$namespace/logs/${log#*/}.log" admin logs --namespace "$namespace" "$pod" --container "$container" \
      --previous="$previous" --timestamps --tail "$1" --request-timeout 30s
  done
}

collect "$@"
