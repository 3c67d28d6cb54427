#!/usr/bin/env bash
# Waits until every living node runs the current kube-proxy.
# Usage: await-rollout.sh KUBECONFIG DIGEST
set -euo pipefail
# Some systems leave this folder out of the path that sudo sets.
PATH=$PATH:/usr/local/bin
kubeconfig=$1
timeout_seconds=300

admin() { kubectl --kubeconfig "$kubeconfig" --cache-dir /var/lib/keelson/kubectl-cache --request-timeout 20s "$@" </dev/null; }

# A line "STATE NODE POD DETAIL" for each node that is not done. STATE is dead, old or changing.
unfinished() {
  { admin get daemonsets,controllerrevisions,pods -n kube-system -l k8s-app=kube-proxy -o json && admin get --raw /api/v1/nodes; } |
    jq --slurp --raw-output '
      def readiness: first(.status.conditions[]? | select(.type == "Ready").status) // "False";
      .[1].items as $nodes | .[0].items
      | def only($kind): map(select(.kind == $kind));
      if only("DaemonSet")[0] | .status.observedGeneration != .metadata.generation then "changing any - the controller manager has not seen the change"
      else
        (only("ControllerRevision") | max_by(.revision).metadata.labels["controller-revision-hash"]) as $hash
        | (only("Pod") | map(select(.spec.nodeName and .metadata.deletionTimestamp == null) | { (.spec.nodeName): . }) | add) as $pods
        | $nodes[] | select(.metadata.labels["kubernetes.io/os"] == "linux") | .metadata.name as $node | $pods[$node] as $pod
        | if readiness == "Unknown" then "dead \($node)"
          elif $pod == null then "changing \($node) - it has no pod"
          elif $pod.metadata.labels["controller-revision-hash"] != $hash then "old \($node) \($pod.metadata.name) it has the old pod"
          elif ($pod | readiness) != "True" then "changing \($node) \($pod.metadata.name) \($pod.status.containerStatuses[0].state.waiting.reason // "its pod is not ready")"
          else empty end
      end'
}

fewest=1000000 deadline=$timeout_seconds
while true; do
  if states=$(unfinished 2>&1); then
    left=$(grep -cE '^(old|changing) ' <<<"$states") || exit 0
    if ((left < fewest)) && [[ $states != 'changing any -'* ]]; then fewest=$left deadline=$((SECONDS + timeout_seconds)); fi
    # A dead node uses up the one pod that the DaemonSet lets be unavailable, for good.
    if grep -q '^dead ' <<<"$states" && ! grep -q '^changing ' <<<"$states"; then
      admin delete pod -n kube-system --wait=false "$(awk '$1 == "old" { print $3; exit }' <<<"$states")" >/dev/null || true
    fi
  fi
  if ((SECONDS >= deadline)); then
    sed -nE '/^(dead|old) /d; s/^changing (\S+) \S+ /kube-proxy on \1: /; p' <<<"$states" >&2
    echo "kube-proxy's rollout has stood still for $timeout_seconds seconds. See 'kubectl -n kube-system describe pods -l k8s-app=kube-proxy'," \
      "then correct or revert the edit." >&2
    exit 1
  fi
  sleep 0.9
done
