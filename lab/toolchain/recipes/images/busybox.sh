# shellcheck shell=bash
add_base
add_user nobody 65534 /home
install -D "$PARTS/usr/bin/busybox" bin/busybox
chroot . /bin/busybox --install /bin
chroot . /bin/sh -c 'busybox | head -n 1'
