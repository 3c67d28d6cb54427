import { expect } from "vitest";
import { parse } from "yaml";
import { staticPodUnit } from "../../../../components/cluster/static-pod.ts";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const folder = "keelson/units/kube-apiserver";
const year = 366 * 24;
const issuer = (name: string) => `--service-account-issuer=${name}`;
const audience = (name: string) => `--api-audiences=${name}`;

/** Prepares a server with these flags at an hour, takes that as the last good set, and returns it. */
async function apply(host: FakeHost, hour: number, ...flags: string[]) {
  const url = "https://192.0.2.11:6443/readyz";
  const [manifest] = staticPodUnit({
    ...{ name: "kube-apiserver", image: "image", command: ["kube-apiserver", ...flags] },
    ...{ requests: { cpu: "1", memory: "1Gi" }, volumes: [], graceSeconds: 1 },
    ...{ livenessUrl: url, readinessUrl: url },
  }).files;
  const path = host.root + manifest.path;
  if (!host.has("keelson/bin")) host.copyScripts("control-plane", "etcd", "node");
  host.fake("date", `echo ${1_800_000_000 + hour * 3600}`);
  host.write(`${folder}/next/files${path}`, manifest.content);
  host.write(`${folder}/next/index`, `${path} 600 restart\n`);
  host.write(
    `${folder}/next/files${host.keelson}/settings/kube-apiserver.env`,
    "DRIVER=control-plane/api-server.sh\nIMAGE=image\nHEALTH_URL=\n",
  );
  const program = `source "$KEELSON/bin/host/library.sh"; use_driver kube-apiserver next
    pull_image() { :; }; is_up() { :; }; require_keys_in_use() { :; }
    ask_own_member() { touch key; if [[ $1 == put ]]; then cat >key; else cat key; fi; }
    prepare; rm -rf ${folder}/good; mv ${folder}/next ${folder}/good`;
  expect(await host.start(["-c", program]).outcome).toEqual({ status: 0, output: "" });
  const text = host.read(`${folder}/good/files${path}`);
  return { text, flags: parse(text).spec.containers[0].command.slice(1) };
}

test.for([
  ["the issuer", [issuer("a")], [issuer("b")], [audience("b"), issuer("a"), audience("a")]],
  ["an audience", [audience("x,y"), issuer("a")], [audience("y,z"), issuer("a")], [audience("x")]],
  ["the issuer as audience", [issuer("a")], [audience("x"), issuer("a")], [audience("a")]],
  ["all audiences", [audience("x"), issuer("a")], [issuer("a")], [audience("a"), audience("x")]],
  [
    "an issuer that is no audience",
    [audience("x"), issuer("a")],
    [audience("x"), issuer("b")],
    [issuer("a")],
  ],
  [
    "an issuer with a comma",
    [issuer("a,b")],
    [issuer("a"), issuer("b")],
    [audience("a"), audience("b"), issuer("a,b"), audience('"a,b"')],
  ],
  [
    "an issuer that YAML quotes",
    [audience("x"), issuer("it's: #1")],
    [audience("x"), issuer("b")],
    [issuer("it's: #1")],
  ],
  ["nothing", [issuer("a")], [issuer("b"), issuer("a")], []],
] as const)(
  "an edit that takes %s away keeps it accepted",
  async ([, before, after, added], { host }) => {
    await apply(host, 0, ...before);
    expect((await apply(host, 1, ...after)).flags).toEqual([...after, ...added]);
    expect((await apply(host, 2, ...after, "--v=2")).flags).toEqual([...after, ...added, "--v=2"]);
  },
);

test("what is kept goes after 366 days, and only with a restart that is due", async ({ host }) => {
  await apply(host, 0, issuer("a"));
  await apply(host, 0, issuer("b"));
  const kept = await apply(host, year - 1, issuer("c"));
  expect(kept.flags).toEqual(expect.arrayContaining([issuer("a"), issuer("b")]));
  expect((await apply(host, year + 1, issuer("c"))).text).toBe(kept.text);

  const { flags } = await apply(host, year + 1, issuer("c"), "--v=2");
  expect(flags).toEqual([issuer("c"), audience("c"), issuer("b"), audience("b"), "--v=2"]);
  expect((await apply(host, 2 * year, issuer("c"))).flags).toEqual([issuer("c")]);
});

test("a server that joins accepts what the others keep", async ({ host }) => {
  await apply(host, 0, issuer("a"));
  await apply(host, 0, issuer("b"));
  const { flags } = await apply(host, 1, issuer("c"));
  host.remove(`${folder}/good`);
  expect((await apply(host, 2, issuer("c"))).flags).toEqual(flags);
  expect(flags).toEqual(expect.arrayContaining([issuer("a"), issuer("b")]));
});

test("an issuer that comes back is listed once, and has its full time when it leaves again", async ({
  host,
}) => {
  await apply(host, 0, issuer("a"));
  await apply(host, 0, issuer("b"));
  expect((await apply(host, 1, issuer("a"))).flags).toEqual([
    issuer("a"),
    audience("a"),
    issuer("b"),
    audience("b"),
  ]);
  expect((await apply(host, 3 * year, issuer("b"))).flags).toContain(issuer("a"));
});
