#!/usr/bin/env bash
# Prints the folders in which a container that restarts needs room.
printf '%s\n' /var/lib/containerd /var/lib/kubelet /var/log
