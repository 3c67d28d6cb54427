# The amounts that follow from the host's size: CPU in thousandths of a core, and memory in MiB.
# Sizes are rounded, since they differ a little from one kernel to the next.

host_cores() { getconf _NPROCESSORS_ONLN; }

host_memory() {
  local kibibytes
  read -r _ kibibytes _ </proc/meminfo
  echo $((((kibibytes >> 18) + 1) << 8))
}

# The kubelet counts with the lower of these too.
host_pids() { echo $(($(clamp "$(</proc/sys/kernel/pid_max)" 0 "$(</proc/sys/kernel/threads-max)") / 1000 * 1000)); }

# size_for WHAT. With 2 cores and 2 GB, these leave room for DNS and VPA, and for their rollouts.
size_for() {
  local size
  case $1 in
    */cpu) size=$(host_cores) ;;
    */memory) size=$(host_memory) ;;
    *) size=$(host_pids) ;;
  esac
  case $1 in
    kubelet/cpu) clamp $((size < 2 ? 50 : 60 + 20 * size)) 50 400 ;;
    kubelet/memory) clamp $((size < 8192 ? 224 + (size - 2048) / 10 : 838 + (size - 8192) / 25)) 64 4096 ;;
    kubelet/pid) clamp "$(clamp $((size / 10)) 2000 20000)" 0 $((size / 2)) ;;
    # No one pod can then use up what all pods share, etcd and the API server among them.
    kubelet/podPidsLimit) echo $(((size - $(size_for kubelet/pid)) / 2)) ;;
    etcd/cpu) clamp $((100 * size)) 100 500 ;;
    etcd/memory) clamp $((size / 16)) 128 1024 ;;
    kube-apiserver/cpu) clamp $((200 * size)) 250 1000 ;;
    kube-apiserver/memory) clamp $((size / 8)) 384 2048 ;;
  esac
}

# fit_amount WANTED PRESENT ROOM: lowers the wanted amount until what it adds fits, but not below the
# present one. It goes by halves, so that pods which come and go do not change it.
fit_amount() {
  local share
  for share in 1 2 4; do
    if (($1 / share - $2 <= $3)); then clamp $(($1 / share)) "$2" "$1" && return; fi
  done
  echo "$2"
}

# read_amount FILE KEY: the first such amount of a YAML file, or 0.
read_amount() {
  local amount pattern=$'\n'" *$2: \"?([0-9.]+)(m|M|G)?"
  [[ -e $1 && $(<"$1") =~ $pattern ]] || { echo 0 && return; }
  amount=${BASH_REMATCH[1]%.*} amount=$((10#${amount:-0}))
  case $2:${BASH_REMATCH[2]} in
    cpu:) echo $((amount * 1000)) ;;
    memory:G) echo $((amount * 1024)) ;;
    memory:) echo $((amount >> 20)) ;;
    *) echo "$amount" ;;
  esac
}

# write_amount FILE KEY AMOUNT: replaces the placeholder, which stays as a comment.
write_amount() {
  local -A text=([cpu]="${3}m" [memory]="${3}Mi" [pid]="\"$3\"" [podPidsLimit]=$3)
  sed -i -E "s/^( *$2): .*sized-on-the-host$/\1: ${text[$2]} # sized-on-the-host/" "$1"
}

# is_sized FILE KEY: whether the host decides that amount.
is_sized() {
  local pattern=$'\n'" *$2: [^"$'\n'"]*sized-on-the-host"
  [[ -e $1 && $(<"$1") =~ $pattern ]]
}
