# shellcheck disable=SC2016 # The filters name variables of jq.
# Answers the CertificateSigningRequests of worker.sh. An answer is also the worker's turn to restart.
# shellcheck disable=SC2154 # activate.sh sets scratch, and sign.sh sets authorities.
source "$KEELSON/bin/renewal/protocol.sh"
# A file for each worker, with the time of its last turn.
turns=$KEELSON/renewal/turns

open_requests() { ask_api get "$requests?fieldSelector=spec.signerName=$signer"; }

# Prints the newest request of the node that has waited longest, so that none can crowd others out.
# The API server writes the requester's name, and the roster has the stack file's nodes.
# The request's own name is the worker's choice, and goes into paths of the API.
next_request() {
  open_requests | jq --compact-output --slurpfile roster "$KEELSON/units/roster/good/files$KEELSON/roster.json" \
    --arg served "$(ls -tr "$turns" 2>/dev/null)" '
    ($served | split("\n")) as $served
    | [.items[] | select(.status.conditions // [] | all(.type == "Approved"))
      | select(.metadata.name | test("\\Akeelson-renewal-[a-z0-9]+\\z"))
      | { node: (.spec.username | select(startswith("system:node:")) | ltrimstr("system:node:")), request: . }
      | select($roster[0][.node])]
    | group_by(.node) | map(max_by(.request.metadata.creationTimestamp))
    | min_by(.node as $node | [($served | index([$node])), .request.metadata.creationTimestamp]) // empty'
}

# leaf_for NODE REQUEST: prints it. Only the certificate with which the worker logged in is
# issued again, so one that the API refuses has no successor.
leaf_for() {
  local held=$scratch/held.crt leaf
  jq --raw-output --arg key "$held_annotation" '.metadata.annotations[$key]' <<<"$2" >"$held"
  jq --raw-output '.spec.request' <<<"$2" | base64 --decode >"$scratch/worker.csr"
  [[ $(jq --raw-output '.spec.extra["authentication.kubernetes.io/credential-id"][0]' <<<"$2") == "X509SHA256=$(digest_of "$held" 2>/dev/null)" &&
    $(common_name_of "$held") == "system:node:$1" && $(issuer_of "$held") == "$authorities"/cluster-* ]] ||
    fail "The request is not for the certificate with which $1 logged in."
  leaf=$(set -e && reissue "$held" "$scratch/worker.csr")
  cat "$leaf"
}

# decide REQUEST Approved|Denied MESSAGE: prints the request as it then is.
decide() {
  jq --arg type "$2" --arg message "$3" '. + { apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest" }
    | .status.conditions = [{ type: $type, status: "True", reason: "KeelsonRenewal", message: $message }]' <<<"$1" |
    ask_api replace "$requests/$name/approval" --filename -
}

# needs_no_turn NODE: whether it is done with the request $name, or is gone.
needs_no_turn() {
  look_up /api/v1/nodes "$1" |
    jq --exit-status --arg key "$done_annotation" --arg name "$name" '. == null or .metadata.annotations[$key] == $name' >/dev/null
}

# give_turn NODE REQUEST WINDOW
give_turn() {
  local status deadline=$((SECONDS + $(turn_seconds "$3")))
  # An answer that is there already is from a host that was interrupted.
  if jq --exit-status '.status.certificate | not' <<<"$2" >/dev/null; then
    attempt status leaf_for "$1" "$2" >"$scratch/answer" 2>"$scratch/refusal"
    if ((status != 0)); then
      decide "$2" Denied "$(last_words "$(<"$scratch/refusal")")" >/dev/null
      return
    fi
    decide "$2" Approved "Renewed by $NODE_NAME." | jq --arg leaves "$(base64 --wrap 0 "$scratch/answer")" '.status.certificate = $leaves' |
      ask_api replace "$requests/$name/status" --filename - >/dev/null
  fi
  until needs_no_turn "$1" || ((SECONDS >= deadline)); do sleep 2; done
  ask_api delete "$requests/$name" >/dev/null
}

serve_one_worker() {
  local next node name window
  next=$(next_request)
  [[ -n $next ]] && read -r _ window < <(timing_of_unit kubelet) || return 0
  node=$(jq --raw-output .node <<<"$next") name=$(jq --raw-output .request.metadata.name <<<"$next")
  if needs_no_turn "$node"; then
    mark_turn "$node"
    ask_api delete "$requests/$name" >/dev/null
  elif take_lease "$window"; then
    mark_turn "$node"
    attempt _ give_turn "$node" "$(jq .request <<<"$next")" "$window"
    release_lease
  fi
}

mark_turn() { mkdir -p "$turns" && touch "$turns/$1"; }
