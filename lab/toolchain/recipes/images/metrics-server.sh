# shellcheck shell=bash
add_base
install "$PROGRAMS/metrics-server" metrics-server
chroot . /metrics-server --version
