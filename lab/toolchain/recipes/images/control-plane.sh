# shellcheck shell=bash
program=$(basename "${repository:?}")
add_base
add_kubernetes_program "$program"
if [[ $program == kube-apiserver ]]; then
  setcap cap_net_bind_service=+ep usr/local/bin/kube-apiserver
fi
chroot . "/usr/local/bin/$program" --version
