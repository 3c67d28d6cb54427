on_unit_rotation() {
  local stages
  read_setting stages "$KEELSON/units/$1/good/files$KEELSON/settings/$1.env" ROTATION
  fact rotation "$1" "$stages"
}
