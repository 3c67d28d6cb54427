# shellcheck shell=bash
# When a Unit's certificates end.

# read_expiries SET: a line "PATH SECONDS" for each. A bundle counts as its first.
read_expiries() {
  local path end
  has openssl && [[ -e $1/index ]] || return 0
  while read -r path _; do
    [[ $path == /etc/kubernetes/pki/*.crt ]] || continue
    if end=$(openssl x509 -noout -enddate -in "$1/files$path" 2>/dev/null); then
      echo "$path $(date --date "${end#*=}" +%s)"
    fi
  done <"$1/index"
}

# note_expiries UNIT_FOLDER: those of its next set. Every survey asks, and openssl is slow to start.
note_expiries() {
  if [[ -s $1/good/expiries && $(certificates_in "$1/next") == "$(certificates_in "$1/good")" ]]; then
    cp "$1/good/expiries" "$1/next/expiries"
  else
    read_expiries "$1/next" >"$1/next/expiries"
  fi
}

certificates_in() (cd "$1/files" && find . -name '*.crt' -exec sha256sum {} + | sort)

# expiries UNIT: those of its last good set.
expiries() {
  local set=$KEELSON/units/$1/good
  if [[ -s $set/expiries ]]; then echo "$(<"$set/expiries")"; else read_expiries "$set"; fi
}

# Its process may still look well, on connections from before, but nobody can call it anew.
has_expired() {
  local end now
  printf -v now '%(%s)T' -1
  while read -r _ end; do
    if ((end <= now)); then return 0; fi
  done < <(expiries "$1")
  return 1
}
