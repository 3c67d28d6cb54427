#!/usr/bin/env bash
# Usage: trial.sh FOLDER. Changes metrics-server, which must serve node metrics if it did before.
source "${BASH_SOURCE[0]%/*}/../workload/deployment.sh"
# It is ready only after its second round of the kubelets.
timeout_seconds[running]=120
object=deployment/metrics-server

serves_metrics() { api get --raw /apis/metrics.k8s.io/v1beta1/nodes | query '.items | length > 0' --exit-status >/dev/null; }

# An old pod answers for some seconds more. One on a dead node is never removed, and answers nothing.
is_alone() {
  list_pods "$labels" | query 'all(.items[]; .metadata.deletionTimestamp == null or (holds("Ready") | not))' --exit-status >/dev/null
}

prepare "$object"
if ! has_change "$object" || ! is_serving "$object"; then exit 0; fi
labels=$(labels_of "$object")
if serves_metrics 2>/dev/null; then served=true; else served=false; fi
roll_out "$object"
if $served; then
  wait_for 30 is_alone || true
  if ! wait_for 45 serves_metrics; then
    read -r _ pod node _ < <(list_pods "$labels" | query 'staying | pod_state')
    reject "$pod" "$node" - "serves no node metrics, which the old one did"
  fi
fi
accept
