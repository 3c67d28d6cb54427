#!/usr/bin/env bash
# Usage: install-host.sh NAME PUBLIC_KEY
# What a provider does to a new server. Runs inside the host's root, before its first boot.
set -euo pipefail

name=$1 public_key=$2

echo "$name" >/etc/hostname
printf '127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n' "$name" >/etc/hosts
: >/etc/machine-id # systemd fills it in.
ssh-keygen -A

for user in root admin; do
  folder=$(getent passwd "$user" | cut -d : -f 6)/.ssh
  mkdir -p "$folder"
  echo "$public_key" >"$folder/authorized_keys"
  chown -R "$user:" "$folder"
  chmod -R go= "$folder"
done

# Without CAP_SYS_BOOT, init exits alike for a reboot and a power-off. This hook, the last thing
# that systemd runs, tells run-host.sh which it was.
install -D -m 755 /dev/null /usr/lib/systemd/system-shutdown/lab-reboot
cat >/usr/lib/systemd/system-shutdown/lab-reboot <<'HOOK'
#!/bin/sh
if [ "$1" = reboot ]; then : >/.lab-reboot; fi
HOOK
