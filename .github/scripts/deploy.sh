#!/usr/bin/env bash
# Usage: deploy.sh STACK
set -euo pipefail
stack=$1
# shellcheck source=.github/scripts/stack.sh
source "${BASH_SOURCE[0]%/*}/stack.sh"

report_preview
bring_up

# `up` succeeds without workers that are set aside, but main is then not applied everywhere.
pending=$(on_stack stack output --json | jq --raw-output '.pendingNodes // {} | keys | join(", ")')
if [[ -n $pending ]]; then
  echo "::error::$stack: the changes to $pending wait. The summary says why. Repair those hosts, then run Deploy."
  exit 1
fi
