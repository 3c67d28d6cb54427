# shellcheck shell=bash
# shellcheck source=components/engine/scripts/way-back.sh
source "$KEELSON/bin/host/way-back.sh"

# use_last_driver NAME: like use_driver, also for a Unit that was never healthy. Fails if there is none.
use_last_driver() {
  local set=good
  is_applied "$1" || set=next
  [[ -e $KEELSON/units/$1/$set/files$KEELSON/settings/$1.env ]] && use_driver "$1" "$set"
}

# remove_unit NAME: undoes a Unit. The caller holds the locks.
remove_unit() {
  local folder=$KEELSON/units/$1
  [[ -d $folder ]] || return 0
  (if use_last_driver "$1"; then remove; fi)
  drop_way_back "$folder"
  delete_unshared "$folder" "$(installed_files "$folder")"
  rm -rf "$folder"
}
