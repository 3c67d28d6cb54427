on_node_proxy_rules() {
  if [[ $(nft --terse list chains 2>/dev/null) =~ KUBE-PROXY-CANARY|table\ ip\ kube-proxy ]]; then fact has proxy-rules; fi
}
