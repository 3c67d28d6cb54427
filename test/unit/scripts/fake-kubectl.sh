# shellcheck shell=bash
# The kubectl of fake-commands.sh. The cluster is the list in `objects`, and its controllers act at once.
# shellcheck disable=SC2016 # The variables are jq's.

# edit FILE JQ_ARGUMENT...
edit() { jq "${@:2}" "$1" >"$1.new" && command -p mv "$1.new" "$1"; }

edit_objects() { edit "$ROOT/objects" "$@"; }

# find_objects KIND NAME
find_objects() {
  jq --arg kind "$1" --arg name "$2" '.[] | select((.kind | ascii_downcase) == $kind and .metadata.name == $name)' "$ROOT/objects"
}

list_objects() {
  jq --arg kinds "$1" --arg selector "$(after --field-selector)" '{ items: map(
    select((.kind | ascii_downcase) + "s" | IN($kinds | split(",")[])) | select($selector == "" or $selector == "type=\(.type)")) }' "$ROOT/objects"
}

# A pod's `fate` may say that it never ends, or that its successor is never ready.
end_pod() {
  edit_objects --arg name "$1" --arg verb "$2" 'map(
    if .kind == "EndpointSlice" and .fate != "stuck" then del(.endpoints[] | select(.targetRef.uid == "uid-\($name)"))
    elif .kind != "Pod" or .metadata.name != $name then .
    elif .fate == "stuck" then .metadata.deletionTimestamp = "now"
    elif $verb == "delete" then .metadata.uid += "-next" | del(.spec.nodeName)
    else .metadata.uid += "-next" | .status.conditions[0].status = (if .fate == "broken" then "False" else "True" end)
    end)'
}

patch_object() {
  local patch
  patch=$(after --patch)
  [[ -n $patch ]] || patch=$(<"$(after --patch-file)")
  note patch "$1" "$2"
  edit_objects --arg kind "$1" --arg name "$2" --argjson patch "$patch" 'map(
    if (.kind | ascii_downcase) == $kind and .metadata.name == $name then . * $patch | del(.. | nulls) else . end
    | select(.kind != "VolumeAttachment" or .metadata.finalizers or (.metadata.deletionTimestamp | not)))'
}

# API servers store each with their first key, which is in `active-key`.
rewrite_secrets() {
  note rewrite "$(jq --raw-output --slurp 'map(.metadata.name) | join(" ")')"
  edit "$ROOT/var/lib/etcd/member/snap/db" --arg key "$(<"$ROOT/active-key")" '.keys = [$key]'
}

evict() {
  local uid name
  read -r uid name < <(jq --raw-output '"\(.deleteOptions.preconditions.uid) \(.metadata.name)"')
  [[ $(find_objects pod "$name" | jq --raw-output .metadata.uid) == "$uid" ]]
  note evict "$name"
  end_pod "$name" evict
}

# Each line of `outage` is the start of one call that fails, in this order.
meet_outage() {
  local start
  [[ -s $ROOT/outage ]] && read -r start <"$ROOT/outage" && [[ $* == "$start"* ]] || return 0
  sed -i 1d "$ROOT/outage"
  echo 'The connection to the server was refused' >&2
  exit 1
}

fake_kubectl() {
  local names=() name
  shift 4
  meet_outage "$@"
  while (($#)); do
    case $1 in
      --all-namespaces | --ignore-not-found | --*=*) shift ;;
      --*) shift 2 ;;
      *) names+=("$1") && shift ;;
    esac
  done
  case "${names[*]} $(after --raw)" in
    'get configmap '*) find_objects configmap "${names[2]}" ;;
    'get '*) list_objects "${names[1]}" ;;
    'create configmap '*)
      edit_objects --arg name "${names[2]}" '. + [{ kind: "ConfigMap", metadata: { $name } }]'
      find_objects configmap "${names[2]}"
      ;;
    'create '*/eviction) evict ;;
    'create '*/tokenreviews) jq '{ status: (if .spec.token == "valid" then { authenticated: true } else {} end) }' ;;
    'patch ') rewrite_secrets ;;
    'patch '*) patch_object "${names[@]:1}" ;;
    'delete pods '*) for name in "${names[@]:2}"; do note delete "$name" && end_pod "$name" delete; done ;;
    'delete volumeattachment '*)
      note "${names[@]}"
      edit_objects --arg name "${names[2]}" '(.[] | select(.metadata.name == $name)).metadata.deletionTimestamp = "now"'
      ;;
    *) exit 2 ;;
  esac
}
