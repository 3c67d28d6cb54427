# Asks this host's API server whether it has read the present rules.
source "$KEELSON/bin/revocation/files.sh"
source "$KEELSON/bin/host/admin.sh"

# An API server is told of a changed file at once, and also looks every minute.
# shellcheck disable=SC2034 # Callers read it.
reload_seconds=75

refuses_nobody() { [[ $(rules_in_force '.names == [] and .strangers == null') == true ]]; }

has_read_rules() {
  local url
  if refuses_nobody; then return 0; fi
  url=$(applied_setting kube-apiserver HEALTH_URL)
  # shellcheck disable=SC2016 # It is jq's variable.
  rules 'probe_review($probe)' --null-input --arg probe "$(probe_name)" |
    admin --server "${url%/*}" --request-timeout 10s create --raw /apis/authorization.k8s.io/v1/subjectaccessreviews --filename - |
    jq --exit-status .status.denied >/dev/null
}
