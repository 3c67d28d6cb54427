# The kubelet loads every file in its manifests folder, so a backup there competes with the original.
manifests=${MANIFESTS:-/etc/kubernetes/manifests}

# stray_manifests POD
stray_manifests() {
  local file text name=$'\n  name: "?'$1$'"?[ \t\r]*\n' namespace=$'\n  namespace: "?kube-system'
  for file in "$manifests"/*; do
    [[ -f $file && $file != "$manifests/$1.yaml" ]] || continue
    IFS= read -r -d '' text <"$file" || true
    if [[ $file == "$manifests/$1.yaml"* || ($text$'\n' =~ $name && $text =~ $namespace) ]]; then echo "$file"; fi
  done
}

# set_strays_aside POD
set_strays_aside() {
  local strays file folder
  strays=$(stray_manifests "$1")
  [[ -n $strays ]] || return 0
  folder=$(new_backup_folder manifests)
  # To another disk, `mv` would delete a file before its copy is flushed.
  while read -r file; do
    cp --archive "$file" "$folder"
    sync --file-system "$folder"
    rm "$file"
  done <<<"$strays"
  # The kubelet drops the pod with either file, and would miss the other until its next poll.
  touch --no-create "$manifests/$1.yaml"
}
