# shellcheck shell=bash
# Keeps the tokens that pods hold valid when an edit takes their issuer or audience away.
# shellcheck disable=SC2154 # static-pod.sh sets manifest and digest_label.

# Runs once the staged manifest is stamped, so the stamp says whether the server restarts anyway.
keep_issuers() {
  local good=$KEELSON/units/$UNIT/good/files$manifest staged=$SET/files$manifest merged
  [[ -e $good ]] || return 0
  if [[ $(grep -F "$digest_label:" "$good") == "$(grep -F "$digest_label:" "$staged")" ]]; then
    # Dropping what has had its time would be a restart that no preview showed.
    merged=$(<"$good")
  else
    merged=$(jq --raw-input --slurp --raw-output --arg good "$(<"$good")" --argjson now "$(date +%s)" \
      --from-file "$KEELSON/bin/control-plane/kept-issuers.jq" "$staged")
  fi
  printf '%s\n' "$merged" >"$staged"
}
