# shellcheck shell=bash
add_base
install "$PROGRAMS/coredns" coredns
setcap cap_net_bind_service=+ep coredns
chroot . /coredns --version
