#!/usr/bin/env bash
# Usage: trial.sh FOLDER. Changes VPA's programs one after another. If one fails, all go back.
source "${BASH_SOURCE[0]%/*}/../workload/deployment.sh"
# Each reads all pods of the cluster before it answers its probe.
timeout_seconds[running]=180

objects=$(requested '.workloads | keys_unsorted[]')
# An unfinished trial may have changed any of them, and all go back before the first changes again.
if [[ -e $folder/unfinished ]]; then
  for object in $objects; do prepare "$object"; done
fi
for object in $objects; do
  prepare "$object"
  if has_change "$object" && is_serving "$object"; then roll_out "$object"; fi
done
accept
