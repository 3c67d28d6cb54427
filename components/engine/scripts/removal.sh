source "$KEELSON/bin/host/rollback.sh"

# remove_unit NAME: undoes a Unit. The caller holds the locks.
remove_unit() {
  local folder=$KEELSON/units/$1
  [[ -d $folder ]] || return 0
  call_driver "$1" remove
  drop_rollback_files "$folder"
  delete_unshared "$folder" "$(installed_files "$folder")"
  rm -rf "$folder"
}
