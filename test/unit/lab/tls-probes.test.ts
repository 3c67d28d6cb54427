import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { resultOf } from "../../../lab/machine/command.ts";
import { newAuthority, signerOf } from "../../fixtures/authorities.ts";
import {
  answerTo,
  certificatesIn,
  refusedHandshake,
  servedCertificate,
} from "../../lab/support/tls-probes.ts";

const stack = {
  folder: mkdtempSync(join(tmpdir(), "keelson-probes-")),
  run: ([program, ...args], { input } = {}) => resultOf(spawn(program, args), input),
};

const [first, second] = [newAuthority("first"), newAuthority("second")];
const bridge = signerOf(newAuthority("second", { issuer: first, privateKey: second.privateKey }));

function leafOf(issuer) {
  const extensions = ["basicConstraints=CA:FALSE", "subjectAltName=IP:127.0.0.1"];
  const leaf = newAuthority("leaf", { issuer, extensions });
  return { cert: signerOf(leaf), key: leaf.privateKey };
}

// As an API server after a rotation, but as strict with clients as etcd.
const { cert, key } = leafOf(second);
const server = createServer(
  { cert: cert + bridge, key, ca: second.certificate, requestCert: true },
  ({ headers }, response) => response.writeHead(Number(headers["x-status"] ?? 200)).end(),
);
const address = () => `127.0.0.1:${server.address().port}`;
const ask = (caller) => answerTo(stack, `https://${address()}/`, caller);

beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => {
  server.close();
  rmSync(stack.folder, { recursive: true });
});

test("the served certificate shows without a client's", async () => {
  const { serialNumber } = await servedCertificate(stack, address());
  expect(serialNumber).toBe(certificatesIn(cert)[0].serialNumber);
});

test("a caller gets the status, with its headers sent, under either CA", async () => {
  const client = leafOf(second);
  expect(await ask({ ...client, ca: second.certificate })).toBe(200);
  expect(await ask({ ...client, ca: first.certificate, headers: ["X-Status: 401"] })).toBe(401);
});

test("a refused client is told apart from an untrusted server", async () => {
  expect(await ask({ ...leafOf(first), ca: second.certificate })).toMatch(refusedHandshake);
  const distrust = await ask({ ...leafOf(second), ca: newAuthority("third").certificate });
  expect(distrust).toMatch(/^curl: \(60\)/);
  expect(distrust).not.toMatch(refusedHandshake);
});
