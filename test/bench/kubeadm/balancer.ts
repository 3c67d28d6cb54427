// kubeadm needs a balancer in front of its API servers. Setting it up is not counted against it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderBalancer } from "../../../components/node-services/node/render-balancer.ts";
import { ports } from "../../../components/spec/index.ts";
import { gateway } from "../../../lab/addresses.ts";
import { spawnInLab } from "../../../lab/index.ts";
import { imageParts } from "../../../lab/toolchain/debian.ts";
import { folderOf } from "../../../lab/toolchain/item.ts";

export const endpoint = `${gateway}:${ports.api}`;

/** HAProxy with the checks of Keelson's own balancer. It ends with the lab. */
export function startBalancer({ lab, folder }, spec) {
  const { content } = renderBalancer(spec).files.find(({ path }) => path.endsWith("haproxy.cfg"));
  const config = join(folder, "haproxy.cfg");
  writeFileSync(config, content.replace(`127.0.0.1:${ports.balancer}`, endpoint));
  const script = join(import.meta.dirname, "balancer.sh");
  const child = spawnInLab(lab, ["bash", script, folderOf(imageParts), config]);
  child.stdout.resume();
  child.stderr.resume();
}
