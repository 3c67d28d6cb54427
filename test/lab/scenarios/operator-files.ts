import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { controlPlaneNames, nodeNames } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

/** Without what only the host knows. */
const unstamped = (text: string) =>
  text
    .replace(/^( {4}keelson\.io\/digest:| {2}interface) .*$/gm, "$1")
    .replace(/: \S+ # (sized-on-the-host)$/gm, ": $1")
    .replace(/^ {2}uid: ".*"\n/m, "");

/** For a stack whose last `up` succeeded with its present settings. It changes nothing. */
export function operatorFiles(stack) {
  test("render prints the files that the hosts have", async () => {
    const controlPlane = controlPlaneNames(stack);
    const workers = nodeNames(stack).filter((name) => !controlPlane.includes(name));
    for (const node of [controlPlane[0], ...workers.slice(0, 1)]) {
      const result = await stack.run(["keelson", "render", stack.file, node, "--json"]);
      const { files, withheld } = JSON.parse(succeeded(result));
      const paths = files.map(({ path }) => path).join(" ");
      const listing = await stack.on(
        node,
        `for path in ${paths}; do echo "$path $(stat -c %a $path) $(base64 -w 0 $path)"; done`,
      );
      const found = listing.split("\n").map((line) => {
        const [path, mode, encoded = ""] = line.split(" ");
        return [path, mode, unstamped(Buffer.from(encoded, "base64").toString())];
      });
      expect(paths).toContain("/etc/kubernetes/manifests/balancer.yaml");
      expect(found).toEqual(
        files.map(({ path, mode, content }) => [path, mode, unstamped(content)]),
      );

      const secrets = withheld.map(({ path }) => path).join(" ");
      expect(await stack.on(node, `ls ${secrets}`)).toContain("/etc/kubernetes/pki/kubelet.key");
    }
  });

  test("a merged kubeconfig works, and a second merge knows it after kubectl's rewrite", async () => {
    const path = join(stack.folder, "merged-kubeconfig");
    const run = async (...argv) =>
      succeeded(await stack.run(argv, { env: { ...stack.environment, KUBECONFIG: path } }));
    const merge = async () =>
      JSON.parse(await run("keelson", "kubeconfig", "--stack", stack.name, "--merge", "--json"));
    writeFileSync(path, "users:\n- name: other\n  user: { token: kept }\n");

    expect(await merge()).toEqual({
      context: `admin@${stack.name}`,
      isCurrent: true,
      changed: [path],
    });
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(await run("kubectl", "get", "nodes", "--output=name")).toContain(nodeNames(stack)[0]);
    await run("kubectl", "config", "set-context", "--current", "--namespace=kube-system");
    expect((await merge()).changed).toEqual([]);
    expect(readFileSync(path, "utf8")).toContain("token: kept");
  });
}
