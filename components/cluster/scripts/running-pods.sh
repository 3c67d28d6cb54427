#!/usr/bin/env bash
# Prints "POD DIGEST" for each static pod whose running containers are all in one ready sandbox.
# The survey asks once for all of them, since crictl is slow to start.
set -euo pipefail

{ crictl pods --state ready --namespace kube-system --output json && crictl ps --output json; } | jq --slurp --raw-output '
  (.[1].containers | map(select(.labels["io.kubernetes.pod.namespace"] == "kube-system"))) as $containers
  | .[0].items[] | .metadata.name as $name | .labels["keelson.io/digest"] as $digest
  | select($digest and [.id] == ($containers | map(select(.labels["io.kubernetes.pod.name"] == $name).podSandboxId) | unique))
  | "\($name) \($digest)"'
