# shellcheck shell=bash
# A file set is a folder: `index` has a line "PATH MODE EFFECT" for each file below `files`.
# A Unit's folder holds two, `next` and `good`, and while a swap is unfinished the list `swapping`.

# unpack SET: reads a bundle (see bundle.ts) from standard input.
unpack() {
  local set=$1 line path mode effect file=/dev/null
  rm -rf "$set"
  mkdir -p "$set/files"
  : >"$set/index"
  while IFS= read -r line; do
    case $line in
      '==> end <==') return ;;
      '==> '*)
        read -r _ path mode effect _ <<<"$line"
        file=$set/files$path
        install -D -m "$mode" /dev/null "$file"
        echo "$path $mode $effect" >>"$set/index"
        ;;
      *) printf '%s\n' "$line" >>"$file" ;;
    esac
  done
  fail "The files arrived incomplete, so nothing was changed. Run pulumi up again."
}

# add_file SET SOURCE PATH MODE EFFECT
add_file() {
  mkdir -p "$1/files${3%/*}"
  ln -f "$2" "$1/files$3"
  chmod "$4" "$1/files$3"
  echo "$3 $4 $5" >>"$1/index"
}

is_same_file() {
  [[ -f $1 && -f $2 ]] || return 1
  local size mode time other_size other_mode other_time
  { read -r size mode time && read -r other_size other_mode other_time; } < <(stat -c '%s %a %y' "$1" "$2")
  [[ $size == "$other_size" && $mode == "$other_mode" ]] || return 1
  # Hashing every binary on every preview would take seconds; copies keep their timestamp.
  if ((size > 1000000)) && [[ $time == "$other_time" ]]; then return 0; fi
  [[ $(sha256sum <"$1") == "$(sha256sum <"$2")" ]]
}

# differences SET [ROOT]: the index lines of the files that are otherwise below ROOT.
differences() {
  local path rest
  while read -r path rest; do
    is_same_file "$1/files$path" "${2-}$path" || echo "$path $rest"
  done <"$1/index"
}

# installed_files UNIT_FOLDER: the index lines of all that the Unit may have put on the host.
installed_files() { cat "$1/good/index" "$1/swapping" 2>/dev/null || true; }

# leftovers UNIT_FOLDER SET: the index lines of installed files that SET no longer has.
leftovers() { installed_files "$1" | awk 'NR == FNR { kept[$1]; next } !($1 in kept)' "$2/index" -; }

# Staged beside its destination: the rename stays atomic, SELinux labels it for that folder, and
# the kubelet ignores names that start with a dot.
install_file() {
  local folder=${2%/*}
  local staged=$folder/.${2##*/}.keelson
  (umask 022 && mkdir -p "$folder")
  rm -f "$staged"
  cp --preserve=mode,timestamps "$1" "$staged"
  sync "$staged"
  mv -fT "$staged" "$2"
  if has restorecon; then restorecon "$2"; fi
}

# swap UNIT_FOLDER SET: manifests go last, since the kubelet acts on them at once.
swap() {
  local path
  cat "$2/index" >>"$1/swapping"
  sync "$1/swapping"
  differences "$2" | awk '{ print ($1 ~ /\/manifests\//), $1 }' | sort -s -k1,1 | while read -r _ path; do
    install_file "$2/files$path" "$path"
  done
  leftovers "$1" "$2" | while read -r path _; do rm -f "$path"; done
}

# record UNIT_FOLDER DIGEST [CREDENTIALS_FINGERPRINT]: makes `next` the last good set. The history
# lets a later run tell a reverted edit from a new one.
record() {
  local kept
  echo "$2" >"$1/next/digest"
  echo "${3-}" >"$1/next/fingerprint"
  { grep -svxF -e "$2" -e "${3-}" "$1/history" || true; printf '%s\n' "$2" ${3:+"$3"}; } >"$1/history.new"
  mv "$1/history.new" "$1/history"
  find "$1/next" -type f -exec sync {} +
  # `good` is a link, so that it is never missing.
  kept=$(mktemp -d "$1/set.XXXXXX")
  mv -T "$1/next" "$kept"
  ln -sfn "${kept##*/}" "$1/good.new"
  mv -T "$1/good.new" "$1/good"
  rm -f "$1/swapping"
  find "$1" -maxdepth 1 -name 'set.*' ! -name "${kept##*/}" -exec rm -rf {} +
}

# receive UNIT_FOLDER: unpacks standard input as `next`, and prints the bundle's digest.
receive() {
  cat >"$1/bundle"
  unpack "$1/next" <"$1/bundle"
  sha256sum <"$1/bundle" | cut -c 1-16
  rm "$1/bundle"
}

# deliver NAME: installs a bundle that no running process reads.
deliver() {
  local folder=$KEELSON/units/$1 digest
  mkdir -p "$folder"
  digest=$(set -e && receive "$folder")
  swap "$folder" "$folder/next"
  record "$folder" "$digest"
}
