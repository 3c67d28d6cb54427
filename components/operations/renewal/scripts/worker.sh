#!/usr/bin/env bash
# shellcheck disable=SC2016 # The filters name variables of jq.
# One check by a worker: asks the control plane for its kubelet's leaf, and takes it once it is there.
source "${BASH_SOURCE[0]%/*}/activate.sh"
source "$KEELSON/bin/renewal/protocol.sh"
api_identity=$KEELSON/units/kubelet/good/files/etc/kubernetes/pki/kubelet
# The name of the open request.
asked=$KEELSON/renewal/request
unanswered=$(failure_file kubelet request)

send_request() {
  local request
  request=$(request_for "$api_identity.crt" | base64 --wrap 0)
  request=$(jq --null-input --arg request "$request" --arg signer "$signer" --arg key "$held_annotation" \
    --arg held "$(certificate_in "$api_identity.crt")" '{ apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest",
      metadata: { generateName: "keelson-renewal-", annotations: { ($key): $held } },
      spec: { request: $request, signerName: $signer, usages: ["digital signature", "client auth", "server auth"] } }')
  api POST "$requests" "$request" | jq --raw-output .metadata.name >"$asked.new"
  mv "$asked.new" "$asked"
}

end_turn() {
  wait_for 10 api PATCH "nodes/$NODE_NAME" "{\"metadata\": {\"annotations\": {\"$done_annotation\": \"$(<"$asked")\"}}}"
  rm -f "$asked" "$unanswered"
}

successor_of() {
  succeeds "$scratch/offered.crt" "$1" || fail "The control plane sent no newer certificate for the key of ${1##*/}."
  echo "$scratch/offered.crt"
}

# take_answer BASE64
take_answer() {
  local outcome
  base64 --decode <<<"$1" >"$scratch/offered.crt"
  renew_unit outcome kubelet
  ((outcome == postponed)) || end_turn
}

follow_request() {
  local request=null leaf refusal
  if [[ -e $asked ]]; then request=$(api GET "$requests?fieldSelector=metadata.name=$(<"$asked")" | jq '.items[0]'); fi
  leaf=$(jq --raw-output '.status.certificate // ""' <<<"$request")
  refusal=$(jq --raw-output '.status.conditions[]? | select(.type != "Approved") | .message // .type' <<<"$request")
  if [[ $request == null ]]; then
    send_request
  elif [[ -n $leaf ]]; then
    take_answer "$leaf"
  elif [[ -n $refusal ]]; then
    note_failure "$(failure_file kubelet)" kubelet "the request was denied: $(last_words "$refusal")"
    rm "$asked"
  fi
}

if ! is_due kubelet; then
  # A pulumi up may have come first, and the control plane must not hold a turn for nothing.
  if [[ -e $asked && ! -e $KEELSON/asleep ]]; then end_turn; fi
  exit
fi
if has_expired kubelet; then
  [[ $(cat "$unanswered" 2>/dev/null) == *expired* ]] ||
    note_failure "$unanswered" kubelet "they have expired, so the host cannot ask for new ones"
  exit
fi
begin_check
status=0
attempt status follow_request
# Workers wait for each other, so only a long wait is a failure.
is_due kubelet && read -r left window < <(timing_of_unit kubelet) && ((left <= window / 2)) && [[ ! -e $unanswered ]] || exit 0
if ((status != 0)) || { [[ -e $asked ]] && ! is_recent "$asked" "$(clamp $((window / 4)) 0 3600)"; }; then
  note_failure "$unanswered" "$NODE_NAME" "no control-plane host has answered its request"
fi
