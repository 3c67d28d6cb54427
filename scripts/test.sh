#!/usr/bin/env bash
# Runs every check that needs no root, side by side, and prints each one's output in one piece.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

if ! command -v shellcheck >/dev/null; then
  use_conda_package shellcheck=0.11 ShellCheck
fi
if ! command -v actionlint >/dev/null; then
  use_conda_package actionlint=1.7 actionlint
fi
# The host scripts use it, and version 1.6 is ten times slower to start. test:old-jq covers that one.
if [[ $(jq --version 2>/dev/null) != jq-1.[7-9]* ]] && { command -v micromamba || ! command -v jq; } >/dev/null; then
  use_conda_package jq=1.8 jq
fi
# A larger young heap spares the linters and the tests most collections.
export NODE_OPTIONS="--max-semi-space-size=64 ${NODE_OPTIONS-}"
export NODE_COMPILE_CACHE=$PWD/node_modules/.cache/node

# Usage: check NAME COMMAND [ARGUMENT...]
check() {
  local name=$1 output verdict=passed
  shift
  output=$("$@" 2>&1) || verdict=FAILED
  printf '%s\n' "== $name $verdict (${SECONDS}s)${output:+$'\n'$output}"
  [[ $verdict == passed ]]
}

# Background jobs ignore Ctrl-C unless they have process groups of their own to be signalled in.
set -m
checks=()
start() {
  check "$@" </dev/null &
  checks+=("$!")
}
trap 'kill -- "${checks[@]/#/-}" 2>/dev/null; exit 130' INT TERM HUP

start Prettier prettier --check --cache --log-level warn .
start ESLint eslint --max-warnings 0 .
start TypeScript tsc --incremental --tsBuildInfoFile node_modules/.cache/tsc
start ShellCheck scripts/check-shell.sh
start actionlint actionlint .github/workflows/*.yml
start Vitest vitest run --project 'unit*' "$@"
set +m

failures=0
for job in "${checks[@]}"; do
  wait "$job" || failures=$((failures + 1))
done
if ((failures > 0)); then
  echo "$failures of ${#checks[@]} checks failed." >&2
  exit 1
fi
