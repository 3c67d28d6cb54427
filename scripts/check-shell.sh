#!/usr/bin/env bash
# Runs ShellCheck. Host scripts source each other by their paths on hosts, so it gets links in that layout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
layout=$(mktemp -d)
trap 'rm -r "$layout"' EXIT

declare -A installed_as=([engine]=host [cluster]=host [pod-network]=network [reboot]=maintenance)
for folder in components/{*,*/*}/scripts; do
  feature=$(basename "${folder%/*}")
  target=$layout/bin/${installed_as[$feature]-$feature}
  mkdir -p "$target"
  ln -s "$PWD/$folder"/*.sh "$target"
done
# The program renders these.
touch "$layout"/{downloads,node,renewal,rollout}.env

check_all() {
  find . \( -name node_modules -o -name dist -o -name .git \) -prune -o -name '*.sh' -type f -exec shellcheck "$@" .ci/run {} +
}

# The analysis of data flow is slow on long input, so it gets each file alone. The checks that this
# pass excludes need the sourced files.
check_all --exclude SC1091,SC2034,SC2154,SC2164
check_all --external-sources --extended-analysis=false --source-path "SCRIPTDIR:$layout:$layout/bin/host"
