#!/bin/sh
# shellcheck shell=sh
# Usage: probe.sh URL. Succeeds if an API server says that it is ready.
exec curl --disable --fail --silent --show-error --insecure --noproxy '*' --max-time 4 --output /dev/null "$1"
