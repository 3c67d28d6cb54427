import { createSocket } from "node:dgram";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";

test.for([
  { code: 0, answers: 1, says: "NOERROR" },
  { code: 0, answers: 0, says: "NODATA" },
  { code: 2, answers: 0, says: "SERVFAIL" },
  { code: 3, answers: 0, says: "NXDOMAIN" },
  { code: 5, answers: 0, says: "REFUSED" },
])("code $code with $answers answers is $says", async ({ code, answers, says }, { host }) => {
  const server = createSocket("udp4").bind(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const questions = [];
  server.on("message", (packet, { port, address }) => {
    questions.push(packet.subarray(12).toString("latin1"));
    Object.assign(packet, { 2: 0x81, 3: 0x80 + code, 7: answers });
    server.send(packet, port, address);
  });
  // The first label's length is a line end.
  const command = `dns_status 127.0.0.1 ${server.address().port} kubernetes.svc.`;
  expect(await host.call("host/dns-query.sh", command)).toEqual({ status: 0, output: `${says}\n` });
  expect(questions).toEqual(["\x0akubernetes\x03svc\0\0\x01\0\x01"]);
});
