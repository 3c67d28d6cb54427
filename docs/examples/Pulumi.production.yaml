# A cluster that outlives any one host. Its version and its SSH user are those of Pulumi.yaml.
config:
  keelson:nodes:
    cp-1: { address: 203.0.113.11, role: control-plane }
    cp-2: { address: 203.0.113.12, role: control-plane }
    cp-3: { address: 203.0.113.13, role: control-plane }
    worker-1: { address: 203.0.113.21 }
    worker-2: { address: 203.0.113.22 }
    worker-3: { address: 203.0.113.23 }
    db-1:
      address: 203.0.113.31
      labels: { workload: database }
      taints: ["workload=database:NoSchedule"]

  # The address in kubeconfigs, held by whichever control-plane node has a ready API server.
  keelson:api:
    floatingAddress: 203.0.113.10
    extraSans: [k8s.corp.example]

  keelson:ssh:
    port: 2222

  keelson:backup:
    # A placeholder. Remove it, and run: keelson recovery-key
    recoveryKey:
      secure: placeholder
    s3:
      endpoint: https://s3.eu-central-1.amazonaws.com
      region: eu-central-1
      bucket: cluster-backups
      accessKeyId: AKIAEXAMPLE
      # A placeholder. Replace it with: pulumi config set --secret --path backup.s3.secretAccessKey
      secretAccessKey:
        secure: placeholder
