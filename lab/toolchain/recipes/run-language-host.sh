#!/bin/sh
# Installed as pulumi-language-nodejs. This old version takes the project's options only as flags,
# which Pulumi no longer passes, and would load ts-node against the project's wish.
if grep -qs 'typescript: false' Pulumi.yaml; then set -- -typescript=false "$@"; fi
exec "${0%/*}/language-host" "$@"
