#!/usr/bin/env bash
# Usage: power-cycle.sh SSH_UNIT... Reboots the host, or else opens SSH again.
source "${BASH_SOURCE[0]%/*}/requests.sh"

flock --wait 60 "$folder/lock" true || true
# Nothing tells when sshd has sent the command's exit status.
sleep 2
# A reboot that begins ends this script.
if systemctl reboot; then sleep 300; fi
if (($#)); then systemctl start "$@"; fi
