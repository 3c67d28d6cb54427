#!/usr/bin/env bash
# Run last by teardown.sh.
for folder in /etc/kubernetes /etc/containerd /etc/cni /opt/cni; do
  if [[ -d $folder ]]; then find "$folder" -xdev -type d -empty -delete 2>/dev/null || true; fi
done
