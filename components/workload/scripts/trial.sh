# shellcheck disable=SC2016 # The filters name variables of jq.
# Tries a change to a DaemonSet or Deployment before Pulumi makes it, and puts the object back if the
# script fails. A script that sources this takes the trial's folder as its argument, and defines
# `go_back OBJECT`. An OBJECT is written as in daemonset/kube-proxy.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/admin.sh"

folder=$1
# For each object: its live state, Pulumi's field manager, the manifest that works, and the one to try.
declare -A live managers good wanted
tried=()
# Until an object has been read, an earlier run's trial of it may still be unfinished.
may_be_unfinished=true
# How long a pod may stay in each state of pod_state. An image may be slow to arrive.
declare -A timeout_seconds=([crashed]=0 [stuck]=20 [starting]=300 [running]=60 [ready]=60)

api() { admin --namespace kube-system --request-timeout 20s "$@"; }

# query FILTER [JQ_ARGUMENT...]
query() { jq --raw-output --compact-output -L "$KEELSON/bin" "${@:2}" "include \"workload/trial\"; $1"; }

requested() { query "$@" <"$folder/request"; }

# list_pods LABELS [FIELDS]
list_pods() { api get --raw "/api/v1/namespaces/kube-system/pods?labelSelector=$1&fieldSelector=${2-}"; }

# Under Pulumi's own name, fields that a manifest drops go, and Pulumi's update later changes nothing.
send() {
  printf '%s\n' "$2" |
    api apply --server-side --force-conflicts --validate=false --field-manager "${managers[$1]}" --filename - "${@:3}"
}

# apply OBJECT MANIFEST
apply() { wait_for 60 send "$1" "$2"; }

# on_trial OBJECT MANIFEST
on_trial() { printf '%s\n' "$2" "${good[$1]}" | query '.[1] as $good | .[0] | on_trial($good)' --slurp; }

read_live() {
  live[$1]=$(api get "$1" --ignore-not-found --show-managed-fields --output json)
  managers[$1]=$(query manager <<<"${live[$1]}")
}

# prepare OBJECT: reads it, and works out the change.
prepare() {
  local result
  read_live "$1"
  good[$1]=$(query unfinished <<<"${live[$1]}")
  if [[ -n ${good[$1]} ]]; then
    echo "An earlier run stopped while it tried a change to $1, which goes back first."
    go_back "$1" || true
    read_live "$1"
  fi
  may_be_unfinished=false good[$1]='' wanted[$1]=''
  [[ -n ${live[$1]} ]] || return 0
  [[ $(query 'is_foreign($request[0].workloads[$object])' --slurpfile request "$folder/request" --arg object "$1" <<<"${live[$1]}") == false ]] || return 0
  wanted[$1]=$(query 'changed($request[0].workloads[$object])' --slurpfile request "$folder/request" --arg object "$1" <<<"${live[$1]}")
  result=$(send "$1" "${wanted[$1]}" --dry-run=server --show-managed-fields --output json)
  # The rollback also has the fields that the trial takes from whoever edited them by hand.
  good[$1]=$(query 'select(.[0].spec != .[1].spec) | (map(managed) | .[0] * .[1]) as $fields | .[0] | manifest($fields)' --slurp <<<"${live[$1]}$result")
}

# After `prepare`. An object that is another's counts as missing.
is_missing() { [[ -z ${wanted[$1]} ]]; }
has_change() { [[ -n ${good[$1]} ]]; }

begin() {
  local manifest
  manifest=$(on_trial "$1" "${wanted[$1]}")
  # The survey reports this file, so that the next run ends the trial even if the edit is reverted.
  : >"$folder/unfinished"
  tried=("$1" "${tried[@]}")
  apply "$1" "$manifest"
}

# Keeps every change that was tried.
accept() {
  local object
  for object in "${tried[@]}"; do apply "$object" "${wanted[$object]}"; done
  tried=()
}

# reject POD NODE CONTAINER TEXT: fails, with the pod's last log lines or else its last warning.
reject() {
  local words container=(--all-containers) place=" on $2"
  [[ $3 == - ]] || container=(--container "$3")
  [[ $2 != - ]] || place=
  echo "The new pod $1$place $4."
  if words=$(api logs "$1" "${container[@]}" --tail 12 2>/dev/null) && [[ -n $words ]]; then
    printf 'Its last log lines:\n%s\n' "$words"
  else
    api get events --field-selector "involvedObject.name=$1,type=Warning" --output json |
      query '.items | max_by(.lastTimestamp) | values | "Its last warning: \(because)"' || true
  fi
  exit 1
}

# judge STATE POD NODE ADDRESS CONTAINER DETAIL: rejects a pod that has been in its state for too long.
judge() {
  if [[ ${watched-} != "$1 $2" ]]; then watched="$1 $2" watched_since=$SECONDS; fi
  ((SECONDS - watched_since < ${timeout_seconds[$1]})) || reject "$2" "$3" "$5" "${6%.}"
}

# Removes what a script made for its checks.
clean_up() { :; }

finish() {
  local status=$? object is_rolled_back=true
  # A log that cannot be written must not end the rollback.
  set +e
  for object in "${tried[@]}"; do
    if go_back "$object"; then
      echo "The last good settings of $object are back, and it is running with them."
    else
      echo "The last good settings of $object were to go back, but it does not run with them yet." \
        "See 'kubectl -n kube-system describe $object', then run pulumi up again."
      is_rolled_back=false
    fi
  done
  clean_up
  if $is_rolled_back && ! $may_be_unfinished; then rm -f "$folder/unfinished"; fi
  exit "$status"
}
trap finish EXIT
