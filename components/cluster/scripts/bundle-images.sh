# Loads the bundle's images into containerd. Needs bundle-store.sh. Callers may have `set -e` off.
# The first label holds the blob that an image came from; the second keeps the kubelet from deleting it.
bundle_label=keelson.io/bundle
pin_label=io.cri-containerd.pinned

ctr_images() { CONTAINERD_SUPPRESS_DEPRECATION_WARNINGS=true ctr --namespace k8s.io images "$@"; }

has_image() { crictl inspecti --quiet "$1" >/dev/null 2>&1; }

# The kubelet's images may be kept by another snapshotter than ctr's default.
image_snapshotter() {
  crictl imagefsinfo | sed -n 's/.*io\.containerd\.snapshotter\.v1\.\([-[:alnum:]_]*\).*/\1/p' | sed -n 1p
}

# image_archive INDEX_BLOB LAYOUT_BLOB BLOB...: writes an OCI archive to standard output.
image_archive() {
  tar --create --directory "$BUNDLE/blobs" \
    --transform "s|^$1\$|index.json|;s|^$2\$|oci-layout|;s|^[0-9a-f]*\$|blobs/sha256/&|" "$@"
}

# load_image NAME INDEX_BLOB LAYOUT_BLOB BLOB...
load_image() {
  local name=$1 blob flags output
  shift
  # containerd would name the image before it noticed a bad layer.
  for blob; do echo "$blob  $BUNDLE/blobs/$blob"; done | sha256sum --check --status 2>/dev/null || {
    echo "The bundle's copy of $name is damaged, and was not loaded. Run keelson bundle again." >&2
    return 1
  }
  # Unless it is told one platform, ctr on amd64 also wants the index's image for 386.
  flags=(--local --platform "linux/$(architecture)" --snapshotter "$(image_snapshotter)")
  if ! output=$(image_archive "$@" | ctr_images import "${flags[@]}" - 2>&1); then
    echo "containerd did not load $name from the bundle: ${output##*$'\n'}" >&2
    return 1
  fi
  # The part of containerd that serves the kubelet hears of a new image a moment later.
  wait_for 30 has_image "$name" && ctr_images label "$name" "$pin_label=pinned" "$bundle_label=$1" >/dev/null
}

# Each line: a name, and the blob that it came from.
loaded_images() { ctr_images list | sed -n "s|^\([^ ]*\) .*$bundle_label=\([0-9a-f]*\).*|\1 \2|p"; }

# A Unit may have to go back to the image in its settings, where a tag may stand before the digest.
is_named_by_a_unit() { grep -qsF "${1##*@}" "$KEELSON"/units/*/good/files"$KEELSON"/settings/*.env; }

# Loads them all, since the kubelet will want some that no script asks for. Those of earlier bundles
# are left to the kubelet, which deletes unused images when the disk fills.
load_bundled_images() (
  has_bundle || exit 0
  lock "$BUNDLE/lock"
  loaded=$(loaded_images) || exit 1
  status=0
  while read -r -u 3 -a line; do
    if [[ ${line[0]} != image ]] || grep -qxF "${line[1]} ${line[2]}" <<<"$loaded"; then continue; fi
    load_image "${line[@]:1}" || status=1
  done 3<"$BUNDLE/list"
  while read -r name _; do
    if [[ -z $name ]] || grep -qF "image $name " "$BUNDLE/list" || is_named_by_a_unit "$name"; then continue; fi
    ctr_images label "$name" "$pin_label=" "$bundle_label=" >/dev/null || status=1
  done <<<"$loaded"
  exit "$status"
)
