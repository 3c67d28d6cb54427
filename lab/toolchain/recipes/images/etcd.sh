# shellcheck shell=bash
add_base
install -D -t usr/local/bin "$PROGRAMS"/{etcd,etcdctl,etcdutl}
chroot . /usr/local/bin/etcd --version
