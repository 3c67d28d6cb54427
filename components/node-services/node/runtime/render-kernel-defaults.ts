import type { NodeSpec } from "../../../spec/index.ts";

const kubeletSysctls = `vm.overcommit_memory = 1
vm.panic_on_oom = 0
kernel.panic = 10
kernel.panic_on_oops = 1
kernel.keys.root_maxkeys = 1000000
kernel.keys.root_maxbytes = 25000000
`;

/** The kubelet sets these itself. With protectKernelDefaults it only checks them, and exits. */
export function kernelDefaults({ kubelet: { config, extraArgs } }: NodeSpec): string {
  const flag = extraArgs["protect-kernel-defaults"];
  // Go's spellings of true.
  const isProtected =
    flag === undefined ? config.protectKernelDefaults === true : /^(1|t|true)$/i.test(String(flag));
  return isProtected ? kubeletSysctls : "";
}
