# An etcd of one member, on sockets in the current folder, that nothing else can reach.
source "$KEELSON/bin/host/etcd-client.sh"
scratch_peer=unix://peer:0

ask_scratch() { "$tools/etcdctl" --endpoints unix://client:0 "$@"; }

# start_scratch DATA_FOLDER SECONDS: it logs to `log`, and ends by itself after that time.
start_scratch() {
  timeout "$2" "$tools/etcd" --data-dir "$1" --heartbeat-interval 10 --election-timeout 50 \
    --listen-client-urls unix://client:0 --advertise-client-urls unix://client:0 \
    --listen-peer-urls "$scratch_peer" --initial-advertise-peer-urls "$scratch_peer" \
    --initial-cluster "default=$scratch_peer" >log 2>&1 &
  scratch_server=$!
}

stop_scratch() {
  [[ -n ${scratch_server-} ]] || return 0
  kill "$scratch_server" 2>/dev/null || true
  wait "$scratch_server" || true
  scratch_server=''
}
