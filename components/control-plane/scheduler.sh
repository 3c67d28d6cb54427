# shellcheck shell=bash
# The driver of a scheduler.
# shellcheck source=components/host/static-pod.sh
source "$KEELSON/bin/host/static-pod.sh"

# It serves no request, and neither needs the controller manager nor is needed by it.
shares_host() { :; }
