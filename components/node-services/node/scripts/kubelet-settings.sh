# Reads settings back from a kubelet's files, as Keelson renders them.
kubelet_config=/var/lib/kubelet/config.yaml
kubelet_reservation=/etc/kubernetes/kubelet.conf.d/05-reserved.conf
kubelet_service=/etc/systemd/system/kubelet.service
# shellcheck disable=SC2034 # The scripts that source this one read it.
applied_kubelet_files=$KEELSON/units/kubelet/good/files

has_kubelet_files() { [[ -e $1$kubelet_config && -e $1$kubelet_service ]]; }

# with_kubelet_settings ROOT STATEMENTS: runs awk's statements on the files below ROOT. There,
# setting(FIELD, FLAG) is a value without quotes, with commas between its lines or repetitions.
with_kubelet_settings() {
  local files=("$1$kubelet_config" "$1$kubelet_service")
  if [[ -e $1$kubelet_reservation ]]; then files+=("$1$kubelet_reservation"); fi
  awk '
    function setting(field, flag,  value) {
      value = flag in flags ? flags[flag] : config[field]
      sub(/^,/, "", value)
      return value == "{}" || value == "[]" ? "" : value
    }
    function last(value) { sub(/.*,/, "", value); return value }
    function cores(value) {
      value = "," value
      if (!sub(/.*,cpu(=|: )/, "", value)) return ""
      sub(/,.*/, "", value)
      return value
    }
    { gsub(/["\047]/, "") }
    FILENAME ~ /(yaml|conf)$/ {
      sub(/ # sized-on-the-host$/, "")
      if (match($0, /^[A-Za-z]+: ?/)) { field = substr($0, 1, index($0, ":") - 1); $0 = substr($0, RLENGTH + 1) }
      sub(/^ +/, "")
      if ($0 != "") config[field] = config[field] "," $0
      next
    }
    sub(/^ +--/, "") {
      sub(/ \\$/, "")
      gsub(/%%/, "%")
      flag = substr($0, 1, index($0, "=") - 1)
      flags[flag] = flags[flag] "," substr($0, index($0, "=") + 1)
    }
    END { '"$2"' }' "${files[@]}"
}
