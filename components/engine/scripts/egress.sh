# How scripts reach what is outside the cluster: through the stack's proxy, and trusting its mirrors'
# CA. Both are files of one Unit. Only curl and the package manager learn of them, and each
# curl that stays in the cluster says --noproxy.
curl_folder=$KEELSON/curl

forget_egress() {
  egress=''
  if [[ ${CURL_HOME-} == "$KEELSON"/* ]]; then unset CURL_HOME; fi
  forget_mirror_authority
}

# use_egress SET: takes both from this set, in place of any other.
use_egress() {
  forget_egress
  egress=$1/files
  if [[ -e $egress$curl_folder/.curlrc ]]; then export CURL_HOME=$egress$curl_folder; fi
  if [[ -e $egress$curl_folder/ca.crt ]]; then export CURL_CA_BUNDLE=$egress$curl_folder/ca.crt; fi
}

forget_mirror_authority() {
  if [[ ${CURL_CA_BUNDLE-} == "$KEELSON"/* ]]; then unset CURL_CA_BUNDLE; fi
}

# Takes both from the last good set that has them, if any does.
use_applied_egress() {
  local folder
  for folder in "$KEELSON"/units/*/good/files"$curl_folder"; do
    if [[ -d $folder ]]; then use_egress "${folder%/files"$curl_folder"}" && return; fi
  done
  forget_egress
}
