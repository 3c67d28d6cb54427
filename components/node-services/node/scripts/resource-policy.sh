# The kubelet's settings that hold only for pods that start under them: above all the policies of its
# CPU, memory and topology managers. kubelet/resource-policy.ts foretells what this file finds.
source "$KEELSON/bin/node/kubelet-settings.sh"

# resource_policy ROOT: a line for each part of the policy that is in use in the files below ROOT.
resource_policy() {
  with_kubelet_settings "$1" '
    if (last(setting("cpuManagerPolicy", "cpu-manager-policy")) == "static")
      print "cpu", setting("cpuManagerPolicyOptions", "cpu-manager-policy-options") ";" \
        setting("reservedSystemCPUs", "reserved-cpus") ";" \
        cores(setting("kubeReserved", "kube-reserved")) ";" cores(setting("systemReserved", "system-reserved"))
    if (last(setting("memoryManagerPolicy", "memory-manager-policy")) == "Static")
      print "memory", setting("reservedMemory", "reserved-memory")
    topology = last(setting("topologyManagerPolicy", "topology-manager-policy"))
    scope = last(setting("topologyManagerScope", "topology-manager-scope"))
    if (topology ~ /^(best-effort|restricted|single-numa-node)$/)
      print "topology", topology, scope == "pod", setting("topologyManagerPolicyOptions", "topology-manager-policy-options")
    if (last(setting("enableControllerAttachDetach", "enable-controller-attach-detach")) == "false") print "attaches-volumes"
    if (setting("userNamespaces", "") != "") print "user-namespaces", setting("userNamespaces", "")'
}

changes_resource_policy() {
  has_kubelet_files "$applied_kubelet_files" &&
    [[ $(resource_policy "$applied_kubelet_files") != "$(resource_policy "$SET/files")" ]]
}

# A container keeps the CPUs and memory that it was given until it is made anew. No drain moves a
# DaemonSet's pods, or those of the only node.
stop_pinned_containers() {
  local uid
  for uid in $(jq --raw-output '.entries // {} | keys[]' "$1"); do
    crictl ps --quiet --label "io.kubernetes.pod.uid=$uid"
  done | xargs --no-run-if-empty --max-procs 16 --max-args 1 crictl stop --timeout 30 >/dev/null
}

# A kubelet does not start on the checkpoint of another policy. The checkpoints belong to the files
# that are in place, which on the way back are those that failed.
clear_checkpoints() {
  local root='' before after manager checkpoint
  has_kubelet_files "$root" || root=$applied_kubelet_files
  has_kubelet_files "$root" || return 0
  before=$(resource_policy "$root") after=$(resource_policy "$SET/files")
  [[ $before != "$after" ]] || return 0
  for manager in cpu memory; do
    [[ $(echo "$before" | grep "^$manager ") != "$(echo "$after" | grep "^$manager ")" ]] || continue
    checkpoint=/var/lib/kubelet/${manager}_manager_state
    # A running kubelet would write it again.
    systemctl stop kubelet || ! systemctl --quiet is-active kubelet
    if [[ -e $checkpoint ]]; then stop_pinned_containers "$checkpoint" || true; fi
    rm -f "$checkpoint"
  done
}
