# shellcheck shell=bash
# The kubelet loads every file in its manifests folder, so a backup there competes with the original.
manifests=${MANIFESTS:-/etc/kubernetes/manifests}

# stray_manifests POD
stray_manifests() {
  local file
  for file in "$manifests"/*; do
    [[ -f $file && $file != "$manifests/$1.yaml" ]] || continue
    if [[ $file == "$manifests/$1.yaml"* ]] ||
      { grep -qE "^  name: \"?$1\"?\s*$" "$file" && grep -qE '^  namespace: "?kube-system' "$file"; }; then
      echo "$file"
    fi
  done
}

# set_strays_aside POD
set_strays_aside() {
  local strays file folder
  strays=$(stray_manifests "$1")
  [[ -n $strays ]] || return 0
  folder=$(new_backup_folder manifests)
  while read -r file; do mv "$file" "$folder"; done <<<"$strays"
  # The kubelet drops the pod with either file, and would miss the other until its next poll.
  touch --no-create "$manifests/$1.yaml"
}
