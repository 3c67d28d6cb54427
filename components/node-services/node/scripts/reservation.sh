# Fills in what the kubelet keeps from pods (render-reservation.ts). A reservation that Keelson chose
# ends no pod: it grows only as far as the node's pods leave room.
# shellcheck disable=SC2154 # kubelet-settings.sh names the paths.
source "$KEELSON/bin/node/allocatable.sh"
source "$KEELSON/bin/node/host-size.sh"
reserved_keys=(cpu memory pid podPidsLimit)

# What the applied files reserve, if the host decided it. An amount that the stack file gives up counts as none.
read_reserved() { read_amount "$applied_kubelet_files$kubelet_reservation" "$1"; }

# plan_reservation ROOT: a line "KEY PRESENT PLANNED FULL" for each amount that the files there leave to the host.
plan_reservation() {
  local key present amount full room=''
  for key in "${reserved_keys[@]}"; do
    is_sized "$1$kubelet_reservation" "$key" || continue
    present=$(read_reserved "$key") full=$(size_for "kubelet/$key")
    amount=$full
    if [[ $key == cpu || $key == memory ]] && ((amount > present)) && has_kubelet_files "$applied_kubelet_files"; then
      : "${room:=$(room_under "$1")}"
      amount=$(fit_amount "$full" "$present" "$(jq ".$key" <<<"$room")")
    fi
    echo "$key $present $amount $full"
  done
}

size_reservation() {
  local key amount file=$SET/files$kubelet_reservation plan
  # The room is that which the new settings leave beside the present reservation.
  for key in cpu memory; do
    if is_sized "$file" "$key"; then write_amount "$file" "$key" "$(read_reserved "$key")"; fi
  done
  plan=$(set -e && plan_reservation "$SET/files")
  [[ -n $plan ]] || return 0
  while read -r key _ amount _; do write_amount "$file" "$key" "$amount"; done <<<"$plan"
}

report_reservation() {
  local key present planned full
  plan_reservation "$SET/files" | while read -r key present planned full; do
    if ((planned != present)); then
      fact drift kubelet "the reservation of $key changes to suit the host" restart
    elif ((planned < full)); then
      fact warning "its pods leave room for only $((100 * planned / full))% of the $key that the system should have to itself. Move some pods away, and pulumi up reserves more."
    fi
  done
}
