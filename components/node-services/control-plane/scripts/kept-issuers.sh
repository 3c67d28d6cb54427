# Keeps the tokens that pods hold valid when an edit takes their issuer or audience away.
# shellcheck disable=SC2154 # static-pod.sh sets manifest and digest_label.

# What a server accepted before its last change. A server that joins has no earlier manifest of its own.
issuers_key=/keelson/accepted-issuers

# Runs once the staged manifest is stamped, so the stamp says whether the server restarts anyway.
keep_issuers() {
  local good=$KEELSON/units/$UNIT/good/files$manifest staged=$SET/files$manifest earlier merged tries=0
  if [[ ! -e $good ]]; then
    until earlier=$(ask_own_member get "$issuers_key" --print-value-only); do
      ((++tries < 10)) || fail "etcd on $NODE_NAME does not say which issuers of tokens the other API servers accept."
      sleep 1
    done
    [[ -n $earlier ]] || return 0
  elif [[ $(grep -F "$digest_label:" "$good") == "$(grep -F "$digest_label:" "$staged")" ]]; then
    # Dropping what has had its time would be a restart that no preview showed.
    cat "$good" >"$staged"
    return
  else
    earlier=$(grep -E -- '--(service-account-issuer|api-audiences)=|^# Kept ' "$good")
    # An etcd that takes no writes must not stop the repair of an API server. The next change writes it again.
    ask_own_member put "$issuers_key" <<<"$earlier" >/dev/null || true
  fi
  merged=$(jq --raw-input --slurp --raw-output --arg good "$earlier" --argjson now "$(date +%s)" \
    --from-file "$KEELSON/bin/control-plane/kept-issuers.jq" "$staged")
  printf '%s\n' "$merged" >"$staged"
}
