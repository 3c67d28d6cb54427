import { symlinkSync } from "node:fs";
import { describe } from "vitest";
import { claim, type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";
import { scriptFolders } from "../../../fixtures/scripts.ts";

/** `neighbours` answer ARP, and `own` is how the host itself lists the address. */
function check(host: FakeHost, address: string, { neighbours = {}, own = "" } = {}) {
  for (const [name, hardware] of Object.entries(neighbours)) host.write(`arp/${name}`, hardware);
  host.fake(
    "ip",
    `[ "$6" = 192.0.2.11 ] && echo "2: eth0 inet 192.0.2.11/25 scope global eth0" || printf %s "$OWN"`,
  );
  const fakes = 'cluster_device() { :; }; hardware_address_of() { cat "arp/$1" 2>/dev/null; }';
  const checks = "require_own_subnet; require_no_other_holder";
  return host.call("floating-address/segment.sh", `${fakes}; { ${checks}; } >/dev/null`, {
    NODE_NAME: "cp-1",
    NODE_ADDRESS: "192.0.2.11",
    FLOATING_ADDRESS: address,
    ADDRESS_LABEL: "keelson:api",
    PEERS: "192.0.2.12 192.0.2.13",
    OWN: own,
  });
}

const address = "192.0.2.100";
const listed = `2: eth0 inet ${address}/32 scope global`;

describe.concurrent("segment.sh", () => {
  test.for([
    { holder: "nobody" },
    { holder: "this node", own: `${listed} keelson:api` },
    { holder: "a peer", neighbours: { [address]: "02:13", "192.0.2.13": "02:13" } },
  ])("accepts an address that $holder holds", async (network, { host, expect }) => {
    expect(await check(host, address, network)).toEqual({ status: 0, output: "" });
  });

  test.for([
    { wanted: "192.0.2.200", says: "not a host address in the subnet of cp-1 (192.0.2.11/25)" },
    { wanted: "192.0.2.127", says: "not a host address" },
    { wanted: "192.0.2.0", says: "not a host address" },
    { wanted: address, own: `${listed} eth0`, says: "already an address of cp-1" },
    {
      wanted: address,
      neighbours: { [address]: "02:99", "192.0.2.12": "02:12" },
      says: "in use by the machine with the hardware address 02:99",
    },
  ])("refuses $wanted: $says", async ({ wanted, says, ...network }, { host, expect }) => {
    const { status, output } = await check(host, wanted, network);
    expect(output).toContain(says);
    expect(status).toBe(1);
  });
});

describe.concurrent("remove-unit.sh", () => {
  function install(host: FakeHost) {
    const folder = "keelson/units/floating-address/good";
    host.linkScripts();
    symlinkSync(scriptFolders.get("floating-address"), host.path("keelson/bin/floating-address"));
    host.write("keelson.conf");
    host.write(`${folder}/index`, `${host.path("keelson.conf")} 600 reload\n`);
    host.write(
      `${folder}/files${host.keelson}/settings/floating-address.env`,
      "DRIVER=floating-address/keepalived.sh\n",
    );
    host.spy("systemctl");
  }

  test("stops keepalived and deletes the files", async ({ host, expect }) => {
    install(host);
    const outcome = await host.run("host/remove-unit.sh", [claim, "floating-address"]);
    expect(outcome).toEqual({ status: 0, output: "" });
    expect(host.lines("calls")).toContain(
      "systemctl --quiet disable --now keelson-floating-address",
    );
    expect(host.has("keelson.conf")).toBe(false);
    expect(host.has("keelson/units/floating-address")).toBe(false);
  });

  test("leaves another cluster's host alone", async ({ host, expect }) => {
    install(host);
    expect(
      (await host.run("host/remove-unit.sh", ["other/node-1", "floating-address"])).status,
    ).toBe(0);
    expect(host.has("keelson.conf")).toBe(true);
  });
});
