# shellcheck shell=bash
# The amounts that follow from the host's size: CPU in thousandths of a core, and memory in MiB.
# Sizes are rounded, since they differ a little from one kernel to the next.

# Sets $host_cores, $host_memory and $host_pids.
measure_host() {
  local kibibytes threads
  host_cores=$(getconf _NPROCESSORS_ONLN)
  read -r _ kibibytes _ </proc/meminfo
  host_memory=$((((kibibytes >> 18) + 1) << 8))
  # The kubelet counts with the lower of these too.
  host_pids=$(</proc/sys/kernel/pid_max) threads=$(</proc/sys/kernel/threads-max)
  host_pids=$(((threads < host_pids ? threads : host_pids) / 1000 * 1000))
}

# within LEAST MOST: brings $amount into that range.
within() { amount=$((amount < $1 ? $1 : amount > $2 ? $2 : amount)); }

# size_for WHAT: sets $amount. With 2 cores and 2 GB, these leave room for DNS and VPA, and for their rollouts.
size_for() {
  case $1 in
    kubelet/cpu) amount=$((host_cores < 2 ? 50 : 60 + 20 * host_cores)) && within 50 400 ;;
    kubelet/memory)
      amount=$((host_memory < 8192 ? 224 + (host_memory - 2048) / 10 : 838 + (host_memory - 8192) / 25))
      within 64 4096
      ;;
    kubelet/pid) amount=$((host_pids / 10)) && within 2000 20000 && within 0 $((host_pids / 2)) ;;
    # No one pod can then use up what all pods share, etcd and the API server among them.
    kubelet/podPidsLimit) size_for kubelet/pid && amount=$(((host_pids - amount) / 2)) ;;
    etcd/cpu) amount=$((100 * host_cores)) && within 100 500 ;;
    etcd/memory) amount=$((host_memory / 16)) && within 128 1024 ;;
    kube-apiserver/cpu) amount=$((200 * host_cores)) && within 250 1000 ;;
    kube-apiserver/memory) amount=$((host_memory / 8)) && within 384 2048 ;;
  esac
}

# fit_amount PRESENT ROOM: lowers $amount until what it adds fits, but not below the present one. It goes
# by halves, so that pods which come and go do not change it.
fit_amount() {
  local share
  for share in 1 2 4; do
    if ((amount / share - $1 <= $2)); then
      ((share == 1)) || amount=$((amount / share > $1 ? amount / share : $1))
      return
    fi
  done
  amount=$1
}

# read_amount FILE KEY: sets $present to the first such amount of a YAML file, or to 0.
read_amount() {
  local pattern=$'\n'" *$2: \"?([0-9.]+)(m|M|G)?"
  present=0
  [[ -e $1 && $(<"$1") =~ $pattern ]] || return 0
  present=${BASH_REMATCH[1]%.*} present=$((10#${present:-0}))
  case $2:${BASH_REMATCH[2]} in
    cpu:) present=$((present * 1000)) ;;
    memory:G) present=$((present * 1024)) ;;
    memory:) present=$((present >> 20)) ;;
  esac
}

# write_amount FILE KEY: replaces the placeholder with $amount. It stays as a comment.
write_amount() {
  local -A text=([cpu]="${amount}m" [memory]="${amount}Mi" [pid]="\"$amount\"" [podPidsLimit]=$amount)
  sed -i -E "s/^( *$2): .*sized-on-the-host$/\1: ${text[$2]} # sized-on-the-host/" "$1"
}

# is_sized FILE KEY: whether the host decides that amount.
is_sized() {
  local pattern=$'\n'" *$2: [^"$'\n'"]*sized-on-the-host"
  [[ -e $1 && $(<"$1") =~ $pattern ]]
}
