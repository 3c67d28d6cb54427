on_node_api_server() { survey_applied_file kube-apiserver /etc/kubernetes/manifests/kube-apiserver.yaml; }
