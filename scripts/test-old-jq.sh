#!/usr/bin/env bash
# Runs the tests of the host scripts with jq 1.6, which Debian 12, Ubuntu 22.04 and RHEL 9 have.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/tools.sh

[[ $(jq --version 2>/dev/null) == jq-1.6 ]] || use_conda_package jq=1.6 "jq 1.6"
exec vitest run --project 'unit*' /scripts/ test/unit/cli/{status,dump,bundle-send}.test.ts
