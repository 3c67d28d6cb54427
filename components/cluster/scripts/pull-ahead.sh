#!/usr/bin/env bash
# Usage: pull-ahead.sh [--all]
# Fetches the node's images and its kubelet before their turn, one at a time. Whatever needs one
# fetches it again if this fails, and reports the cause.
source "${BASH_SOURCE[0]%/*}/library.sh"
source "$KEELSON/bin/host/images.sh"
source "$KEELSON/bin/host/download.sh"
source "$KEELSON/downloads.env"

has_other_version() { crictl images | awk -v repository="${1%:*}" '$1 == repository { found = 1 } END { exit !found }'; }

replaces_api_server() {
  local applied
  is_applied kube-apiserver && applied=$(applied_setting kube-apiserver IMAGE) && [[ $1 != "$applied" && ${1%:*} == "${applied%:*}" ]]
}

while read -r -u 3 image condition; do
  if [[ $condition != if-used ]] || has_other_version "$image"; then pull_image "$image"; fi
  # api-server.sh asks for the rest, so that the hosts of etcd do not all unpack it at once.
  if [[ ${1-} != --all ]] && replaces_api_server "$image"; then exit 0; fi
done 3<"$KEELSON/images"

# On a new host, the proxy's settings were not in place when this started.
is_applied runtime || exit 0
use_applied_egress
download kubelet
