# The driver of kubectl and root's kubeconfig, which no process keeps open.
source "$KEELSON/bin/host/download.sh"

prepare() {
  download kubectl
  add_program kubectl /usr/local/bin/kubectl none
}

healthy() { [[ -x /usr/local/bin/kubectl ]]; }

restart() { kubectl version --client >/dev/null; }
