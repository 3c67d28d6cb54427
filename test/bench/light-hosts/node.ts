import { parse } from "yaml";
import { paths } from "../../../components/spec/paths.ts";

const registrationFile = `${paths.kubernetes}/kubelet.conf.d/10-registration.conf`;

// The controller manager would add these, some minutes later, and each write can fail a roster's patch.
const unreachable = ["NoSchedule", "NoExecute"].map((effect) => ({
  key: "node.kubernetes.io/unreachable",
  effect,
}));

/** The Node that the `kubelet` Unit would register, but never Ready, so that nothing waits for its pods. */
export function nodeOf({ NODE_NAME: name, NODE_ADDRESS: address }, { files, settings }) {
  const { registerWithTaints } = parse(files.get(registrationFile));
  const now = new Date().toISOString();
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name,
      labels: {
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "beta.kubernetes.io/os": "linux",
        "beta.kubernetes.io/arch": "amd64",
        "keelson.io/mtu": "1500",
      },
    },
    spec: { taints: [...registerWithTaints, ...unreachable] },
    status: {
      addresses: [
        { type: "InternalIP", address },
        { type: "Hostname", address: name },
      ],
      nodeInfo: {
        kubeletVersion: `v${settings.VERSION}`,
        operatingSystem: "linux",
        architecture: "amd64",
      },
      conditions: [
        {
          type: "Ready",
          status: "Unknown",
          reason: "LightHost",
          message: "This host runs no kubelet.",
          lastHeartbeatTime: now,
          lastTransitionTime: now,
        },
      ],
    },
  };
}
