import { describe } from "vitest";
import {
  parseReport,
  probeScript,
} from "../../../../components/node-services/blocked-ports/probe.ts";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const flow = (number: number, protocol = "tcp") => ({
  target: { address: "192.0.2.12" },
  port: { number, protocol },
});

/** Runs the script with no network: `timeout` stands for a dial, and a file for a datagram. */
async function report(host: FakeHost, dials: string, flows) {
  const snmp = "Icmp: InMsgs InDestUnreachs\nIcmp: 9 4\nUdp: InDatagrams NoPorts\nUdp: 70 31\n";
  host.write("snmp", snmp);
  host.fake("timeout", `case $4 in ${dials} esac; exit 1`);
  const script = probeScript(flows)
    .replace("/proc/net/snmp", "snmp")
    .replace('>"/dev/udp/${1/://}"', '"$1" >>datagrams');
  return parseReport((await host.start(["-s"], script).outcome).output);
}

describe.concurrent("probe.sh", () => {
  test("tells open, refused, silent and rejected ports apart", async ({ host, expect }) => {
    const dials = `*/1) exit 0 ;; */2) echo "connect: Connection refused" ;; */3) exit 124 ;;
      */4) echo "connect: No route to host" ;; */5) echo "fork: Cannot allocate memory" ;;`;
    const flows = [1, 2, 3, 4, 5].map((number) => flow(number));
    const { answers } = await report(host, dials, flows);
    expect([...answers].sort().map(([, answer]) => answer)).toEqual(
      "open refused silent rejected unknown".split(" "),
    );
  });

  test("takes a refusal by ICMP for a firewall's", async ({ host, expect }) => {
    const dials = `*/1) sed -i '2s/$/0/' snmp; echo "Connection refused" ;; */2) echo "Connection refused" ;;`;
    const { answers } = await report(host, dials, [flow(1), flow(2)]);
    expect(Object.fromEntries(answers)).toEqual({
      "192.0.2.12:1": "rejected",
      "192.0.2.12:2": "refused",
    });
  });

  test("sends datagrams, and counts those that came", async ({ host, expect }) => {
    const found = await report(host, "", [flow(4789, "udp")]);
    expect(found).toEqual({ answers: new Map(), unclaimedDatagrams: 31 });
    expect(host.lines("datagrams")).toEqual(Array(20).fill("192.0.2.12:4789"));
  });
});
