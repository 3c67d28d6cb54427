import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { keyFingerprint, knownKeysOf } from "../../../components/engine/ssh/known-hosts.ts";
import { runOverSsh } from "../../../components/engine/ssh/ssh.ts";
import { runPinned } from "../../../components/engine/ssh/transfer.ts";
import { newKey, startSshServer } from "../../contract/ssh-server.ts";
import { survey } from "../../fixtures/engine.ts";
import { editNode, nodeOf, specOf } from "../../fixtures/specs.ts";

const other = newKey().public;
let home, file, server, name, key;

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), "keelson home-"));
  file = join(home, "known hosts");
  vi.stubEnv("SSH_AUTH_SOCK", undefined);
  vi.stubEnv("KEELSON_KNOWN_HOSTS", file);
  server = await startSshServer({ forwards: true });
  name = `[127.0.0.1]:${server.connection.port}`;
  key = server.connection.hostKey;
});

afterEach(() => {
  server.stop();
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

function nodeWith(more = {}) {
  const { host, port, privateKey } = server.connection;
  return nodeOf(specOf(editNode("cp-1", { ssh: { host, port, privateKey, ...more } })), "cp-1");
}

async function expectRefusal(node, ...words) {
  const visit = await survey(node);
  expect(visit.lacksAccess).toBe(false);
  for (const each of words) expect(visit.problem.message).toContain(each);
  expect(server.takeActivity().scripts).toEqual([]);
}

test.each([
  ["another key", () => `${name} ${other}\n`],
  ["another key, with CRLF and spaces", () => `  ${name}\t${other}  \r\n\r\n`],
  ["another key among several names", () => `a.example,${name} ${other} a comment`],
  ["another key for a pattern", () => `[127.0.0.*]:* ${other}\n`],
  ["only a key of another type that it lacks", () => `${name} ${newKey("ecdsa").public}\n`],
  ["a stale key beside a right one", () => `${name} ${other}\n${name} ${server.secondHostKey}\n`],
])("a host is sent nothing if known_hosts has %s", async (_, text) => {
  writeFileSync(file, text());
  await expectRefusal(nodeWith(), `line 1 of ${file}`, `ssh-keygen -R '${name}'`);
});

test.each([
  ["nothing", () => ""],
  ["its key", () => `${name} ${key}\r\n`],
  ["its key after an old one", () => `${name} ${other}\n${name} ${key}\n`],
  ["another key for port 22", () => `127.0.0.1 ${other}\n`],
  ["another key for a pattern that excludes it", () => `*,!${name} ${other}\n`],
  ["an authority", () => `@cert-authority * ${other}\n`],
  ["another key that is revoked", () => `@revoked * ${other}\n`],
  ["a damaged line and a comment", () => `${name} ssh-ed25519 AAAA\n# ${name} ${other}\n`],
])("a host is accepted if known_hosts has %s", async (_, text) => {
  writeFileSync(file, text());
  expect(await runOverSsh(nodeWith().ssh, "true", "")).toMatchObject({ hostKey: key });
});

test("a host that announces no other keys is held to the type that known_hosts has", async () => {
  writeFileSync(file, `${name} ${server.secondHostKey}\n`);
  const answer = await runOverSsh(nodeWith().ssh, "true", "");
  expect(answer).toMatchObject({ hostKey: server.secondHostKey, exitCode: 0 });
});

test("hashed names count, and the fingerprint is OpenSSH's", async () => {
  writeFileSync(file, key);
  const [, fingerprint] = String(execFileSync("ssh-keygen", ["-l", "-f", file])).split(" ");
  expect(keyFingerprint(key)).toBe(fingerprint);
  writeFileSync(file, `${name} ${other}\n`);
  execFileSync("ssh-keygen", ["-H", "-f", file], { stdio: "ignore" });
  await expectRefusal(nodeWith(), fingerprint);
});

test("ssh.hostKey overrules an old entry, but neither a revocation nor the host", async () => {
  writeFileSync(file, `${name} ${other}\n`);
  await expectRefusal(nodeWith({ hostKey: other }), "is not the one in the stack file");
  const node = nodeWith({ hostKey: key });
  expect(await runOverSsh(node.ssh, "true", "")).toMatchObject({ exitCode: 0 });
  server.takeActivity();
  writeFileSync(file, `# leaked\n@revoked * ${key}\n`);
  await expectRefusal(node, `line 2 of ${file} revokes`);
});

test("a pin does not overrule known_hosts", async () => {
  writeFileSync(file, `${name} ${other}\n`);
  await expect(runPinned(nodeWith(), key, "true", "")).rejects.toThrow(`line 1 of ${file}`);
  expect(server.takeActivity().scripts).toEqual([]);
});

test("a bastion that contradicts known_hosts forwards nothing", async () => {
  const behind = await startSshServer();
  onTestFinished(behind.stop);
  writeFileSync(file, `${name} ${other}\n`);
  const { host, port, privateKey } = server.connection;
  const node = nodeWith({ port: behind.connection.port, bastion: { host, port, privateKey } });
  await expectRefusal(
    node,
    `the SSH key of the bastion 127.0.0.1:${port} is not the one in line 1`,
  );
  expect(behind.takeActivity().dials).toBe(0);
});

test("a file that cannot be searched is not passed over", async () => {
  await expectRefusal(nodeWith(), "known_hosts could not be searched", file);
  writeFileSync(file, `${name} ${key}\n`);
  vi.stubEnv("PATH", home);
  await expectRefusal(nodeWith(), "ssh-keygen is installed");
});

test("the file in the home folder is the default", async () => {
  vi.stubEnv("KEELSON_KNOWN_HOSTS", undefined);
  vi.stubEnv("HOME", home);
  mkdirSync(join(home, ".ssh"));
  writeFileSync(join(home, ".ssh/known_hosts"), `cp.keelson.example ${other}\n`);
  const known = await knownKeysOf({ host: "cp.keelson.example", port: 22 });
  expect(known).toContainEqual(expect.objectContaining({ key: other, isRevoked: false }));
});
