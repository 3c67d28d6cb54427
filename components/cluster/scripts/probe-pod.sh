# probe_pod NAME: the pod that checks use. Every node has its image, and Pod Security admits it at any level.
probe_pod() {
  local image
  image=$(sed -n 's/^SANDBOX_IMAGE=//p' "$KEELSON/settings/runtime.env")
  jq --null-input --arg name "$1" --arg image "$image" '{
    apiVersion: "v1", kind: "Pod",
    metadata: { name: $name, namespace: "kube-system", labels: { "k8s-app": "keelson-probe" } },
    spec: {
      automountServiceAccountToken: false, enableServiceLinks: false, terminationGracePeriodSeconds: 1,
      securityContext: { runAsNonRoot: true, runAsUser: 65535, seccompProfile: { type: "RuntimeDefault" } },
      containers: [{
        name: "probe", image: $image, imagePullPolicy: "IfNotPresent",
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } }
      }]
    } }'
}
