import { describe } from "vitest";
import { type FakeHost, test as base } from "../../../fixtures/hosts/fake-host.ts";

// Every package manager is always faked, so that no mistake reaches the real one.
const test = base.extend<{ host: FakeHost }>({
  host: async ({ host }, use) => {
    for (const command of ["apt-get", "dnf", "cloud-init"]) host.spy(command);
    host.linkScripts();
    await use(host);
  },
});

// The scripts add the system's folders to the PATH, so only `has` can hide a program.
const installWithout = (host: FakeHost, ...absent: string[]) =>
  host.call(
    "host/install-packages.sh",
    'has() { [[ " $ABSENT " != *" $1 "* ]]; }; export_proxy() { :; }; install_packages',
    { ABSENT: absent.join(" ") },
  );

const aptInstall = "apt-get -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends";

describe.concurrent("packages.sh", () => {
  test("runs nothing on a host that has every tool", async ({ host, expect }) => {
    expect(await installWithout(host)).toEqual({ status: 0, output: "" });
    expect(host.lines("calls")).toEqual([]);
  });

  test("installs Debian's packages once cloud-init has ended", async ({ host, expect }) => {
    host.spy("cloud-init", "exit 2");
    expect((await installWithout(host, "ip", "nft", "update-ca-certificates")).status).toBe(0);
    expect(host.lines("calls")).toEqual([
      "cloud-init status --wait",
      "apt-get update",
      `${aptInstall} iproute2 nftables ca-certificates`,
    ]);
  });

  test("installs RHEL's packages", async ({ host, expect }) => {
    const absent = ["apt-get", "cloud-init", "update-ca-certificates", "ip", "iptables", "sysctl"];
    expect((await installWithout(host, ...absent)).status).toBe(0);
    expect(host.lines("calls")).toEqual(["dnf install --assumeyes iproute iptables-nft procps-ng"]);
  });

  test("updates again while apt's lock is held", async ({ host, expect }) => {
    host.write("apt-lock");
    host.spy("apt-get", '! rm "$ROOT/apt-lock"');
    expect((await installWithout(host, "cloud-init", "jq")).status).toBe(0);
    expect(host.lines("calls")).toEqual(["apt-get update", "apt-get update", `${aptInstall} jq`]);
  });

  test.for([
    { manager: "apt-get", absent: [] },
    { manager: "dnf", absent: ["apt-get"] },
  ])("quotes $manager when it fails", async ({ manager, absent }, { host, expect }) => {
    host.spy(manager, '[ "$1" = update ] || { echo "No such package" >&2; exit 100; }');
    const { status, output } = await installWithout(host, "jq", "tar", ...absent);
    expect(status).toBe(1);
    expect(output).toContain("No such package\nCould not install jq tar.");
  });
});
