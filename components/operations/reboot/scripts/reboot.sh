#!/usr/bin/env bash
# Usage: reboot.sh CLAIM REQUEST
# Starts a reboot, unless this request has had one. resume.sh waits for its end.
source "${BASH_SOURCE[0]%/*}/requests.sh"
begin_step "$1" reboot

if is_done "$2" || { is_pending "$2" && [[ ! -e $same_boot ]]; }; then exit; fi
if is_applied kubelet; then
  detach "$folder/log" maintenance/shut-down.sh "$2"
else
  # The request is older than this node.
  mark_done "$2"
fi
