#!/usr/bin/env bash
# Usage: with-log.sh LOG SCRIPT ARGUMENT...
# Copies a script's output to a log. Neither a full disk nor a reader that has gone stops the script.
bash "${@:2}" 2>&1 | tee --output-error=warn "$1" 2>/dev/null
exit "${PIPESTATUS[0]}"
