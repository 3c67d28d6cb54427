#!/usr/bin/env bash
# Usage: kubelet-start.sh [LOCK_FILE]
# Runs before each start of the kubelet: works out the settings that depend on the host.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/resolver.sh"

# A power cut may have left the pod of a check (pod-checks.sh).
rm -f "$KEELSON/asleep" /etc/kubernetes/manifests/keelson-probe.json

if (($#)); then (umask 022 && mkdir -p "$(dirname "$1")"); fi

mkdir -p /run/keelson
ln -sfn "$(resolver_file)" /run/keelson/resolv.conf

device=$(cluster_device)
[[ -n $device ]] || fail "No device of this host has the address $NODE_ADDRESS."
# The pod network sizes this node's pods, and the routes to them, by it.
echo "HOST_LABELS=keelson.io/mtu=$(<"/sys/class/net/$device/mtu")" >/run/keelson/kubelet.env
