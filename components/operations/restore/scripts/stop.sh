#!/usr/bin/env bash
# Usage: stop.sh CLAIM. Stops this host's part of the control plane. Other pods go on running.
source "${BASH_SOURCE[0]%/*}/requests.sh"
begin_step "$1" restore
lock "$KEELSON/lock"

# Without quorum there is none to take, and the data that is set aside has it all. No older one
# makes room for it, since that may be the one to restore.
if is_up etcd; then
  bash "$KEELSON/bin/etcd/ctl.sh" snapshot before-restore >/dev/null || echo "Going on without a snapshot of the present data."
fi

if systemctl cat kubelet >/dev/null 2>&1; then systemctl stop kubelet; fi
# Their manifests go too, so that each Unit starts its pod when those below it are up.
for unit in kube-{scheduler,controller-manager,apiserver} etcd; do call_driver "$unit" stop_pod; done
