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

find . \( -name node_modules -o -name dist -o -name .git \) -prune -o -name '*.sh' -type f \
  -exec shellcheck --source-path "SCRIPTDIR:$layout:$layout/bin/host" .ci/run {} +
