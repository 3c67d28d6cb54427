on_node_trials() {
  local folder
  for folder in "$KEELSON"/trials/*; do [[ ! -e $folder/unfinished ]] || fact has "unfinished-trial/${folder##*/}"; done
}
