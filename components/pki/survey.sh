# Tells the survey which keys a Unit trusts, so that a preview knows a state that has other ones.

# survey_public_keys UNIT KEY FILE
survey_public_keys() {
  local text path=$KEELSON/units/$1/good/files/etc/kubernetes/pki/$3
  [[ -e $path ]] || return 0
  text=$(<"$path")
  fact trusted-keys "$1" "$2" "${text//$'\n'/}"
}

# Only the hash of a secret key leaves the host.
survey_encryption_keys() {
  local line path=$KEELSON/units/$1/good/files/etc/kubernetes/apiserver/encryption.yaml hashes=''
  [[ -e $path ]] || return 0
  while IFS= read -r line; do
    if [[ $line =~ secret:\ \"?([A-Za-z0-9+/=]+) ]]; then hashes+=$(printf %s "${BASH_REMATCH[1]}" | sha256sum); fi
  done <"$path"
  fact trusted-keys "$1" encryptionKey "$hashes"
}

on_node_trusted_keys() {
  survey_public_keys kubelet ca ca.crt
  survey_public_keys kube-apiserver ca ca.crt
  survey_public_keys kube-apiserver etcdCa etcd/ca.crt
  survey_public_keys kube-apiserver frontProxyCa front-proxy-ca.crt
  survey_public_keys kube-apiserver serviceAccountKey sa.pub
  survey_encryption_keys kube-apiserver
}
