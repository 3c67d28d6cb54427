#!/usr/bin/env bash
# Usage: run-function.sh UNIT SET FUNCTION ARGUMENT... See `strictly` and `call_driver` in library.sh.
source "${BASH_SOURCE[0]%/*}/library.sh"
use_driver "$1" "$2"
"${@:3}"
