# shellcheck shell=bash
# When a Unit's certificates end.

# expiries UNIT: a line "PATH SECONDS" for each in its last good set. A bundle counts as its first.
expiries() {
  local set=$KEELSON/units/$1/good path end
  has openssl && [[ -e $set/index ]] || return 0
  while read -r path _; do
    [[ $path == /etc/kubernetes/pki/*.crt ]] || continue
    if end=$(openssl x509 -noout -enddate -in "$set/files$path" 2>/dev/null); then
      echo "$path $(date --date "${end#*=}" +%s)"
    fi
  done <"$set/index"
}

# Its process may still look well, on connections from before, but nobody can call it anew.
has_expired() { [[ -n $(expiries "$1" | awk -v now="$(date +%s)" '$2 <= now') ]]; }
