# Which keys the stored Secrets need.

ask_own_member() { bash "$KEELSON/bin/etcd/ctl.sh" etcdctl "$@"; }

# keys_in_use ETCDCTL...: the names, one a line.
keys_in_use() {
  "$@" get /registry/secrets/ --prefix --print-value-only --command-timeout 300s |
    sed -n 's/^k8s:enc:secretbox:v1:\([a-z0-9-]*\):.*/\1/p' | sort -u
}

# keys_of ROOT: the names in the API servers' configuration below ROOT. The first one encrypts.
keys_of() { sed -n 's/^ *- name: "\?\([a-z0-9-]*\)"\?$/\1/p' "$1/etc/kubernetes/apiserver/encryption.yaml"; }

# missing_keys ROOT ETCDCTL...: those in use that the configuration lacks.
missing_keys() {
  local needed
  needed=$(keys_in_use "${@:2}") || return 1
  grep -vxFf <(keys_of "$1") <<<"$needed" || true
}
