# The driver of the floating address. render.ts gives its settings; the runtime Unit lets VRRP in.
source "$KEELSON/bin/host/service.sh"
source "$KEELSON/bin/host/install-packages.sh"
source "$KEELSON/bin/floating-address/segment.sh"
SERVICE=keelson-floating-address

start_timeout_seconds() { echo 30; }

# Replaces the table that install_packages reads.
required_programs() { echo keepalived keepalived keepalived; }

prepare() {
  require_own_subnet
  require_no_other_holder
  install_packages
  sed -i "s|^  interface .*|  interface $(cluster_device)|" "$SET/files$CONFIG_FILE"
  install -D -m 700 "$KEELSON/bin/floating-address/probe.sh" "$SET/files$PROBE_FILE"
  echo "$PROBE_FILE 700 none" >>"$SET/index"
}

# Whoever holds the address, it must answer while this node could hold it.
healthy() { is_running && { "$PROBE_FILE" "$FLOATING_URL" || ! "$PROBE_FILE" "$OWN_URL"; }; }

reload() { systemctl reload "$SERVICE"; }

remove() { stop_service; }
