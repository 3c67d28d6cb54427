# shellcheck shell=bash
# Tells the survey what a Unit's process last ran well with, so that an unsafe edit shows in a preview.

# survey_applied_files UNIT: a fact is one line, so the record and unit separators stand for line breaks and tabs.
survey_applied_files() {
  local path paths=() text
  case $1 in
    runtime) paths=(/etc/containerd/config.toml) ;;
    kubelet) paths=(/var/lib/kubelet/config.yaml /etc/systemd/system/kubelet.service) ;;
    kube-apiserver) paths=("/etc/kubernetes/manifests/$1.yaml") ;;
    # The state may know of fewer revocations than the host.
    revocations) paths=("$KEELSON/revocations.json") ;;
  esac
  for path in "${paths[@]}"; do
    [[ -e $KEELSON/units/$1/good/files$path ]] || continue
    text=$(<"$KEELSON/units/$1/good/files$path")
    text=${text//$'\t'/$'\037'}
    fact applied-file "$path" "${text//$'\n'/$'\036'}"
  done
}
