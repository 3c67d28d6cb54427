import { once } from "node:events";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { probePort } from "../../../components/api/route.ts";
import {
  bastionKeyOf,
  pinBastions,
  storedBastionKeys,
} from "../../../components/engine/ssh/bastion-pins.ts";
import { runOverSsh } from "../../../components/engine/ssh/ssh.ts";
import { needsTunnel, openTunnel, tunnelPort } from "../../../components/engine/ssh/tunnel.ts";
import { newKey, startSshServer } from "../../contract/ssh-server.ts";
import { survey } from "../../fixtures/engine.ts";
import { editNode, nodeOf, specOf } from "../../fixtures/specs.ts";

beforeEach(() => void vi.stubEnv("SSH_AUTH_SOCK", undefined));
afterEach(() => void vi.unstubAllEnvs());

async function start(forwards: boolean) {
  const server = await startSshServer({ forwards });
  onTestFinished(server.stop);
  const { host, port, privateKey, hostKey } = server.connection;
  return { ...server, login: { host, port, privateKey, hostKey, user: "root" } };
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function closedPort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

const nodeBehind = (bastion, ssh) =>
  nodeOf(specOf({ ssh: { bastion }, ...editNode("cp-1", { ssh }) }), "cp-1");

test("many visits share one login on the bastion, which runs nothing", async () => {
  const [bastion, host] = [await start(true), await start(false)];
  const { ssh } = nodeBehind(bastion.login, host.login);
  const answers = await Promise.all([1, 2, 3].map((n) => runOverSsh(ssh, "cat", `${n}`)));
  expect(answers.map(({ stdout }) => stdout)).toEqual(["1", "2", "3"]);
  expect(host.login.hostKey).toContain(answers[0].hostKey);
  expect(bastion.takeActivity()).toMatchObject({ dials: 1, scripts: [] });
});

test("a bastion carries 32 visits at once, and the rest after them", async () => {
  const [bastion, sockets] = [await start(true), []];
  const port = await listen(createServer((socket) => sockets.push(socket.resume())));
  const { ssh } = nodeBehind(bastion.login, { ...bastion.login, port });
  const visits = Promise.all(Array.from({ length: 40 }, () => runOverSsh(ssh, "true", "")));
  for (const count of [32, 8]) {
    await vi.waitUntil(() => sockets.length >= count, { timeout: 30_000 });
    // Its answer comes after those of all the channels that were asked for earlier.
    await probePort({ host: "127.0.0.1", port: await closedPort(), bastion: ssh.bastion });
    expect(sockets).toHaveLength(count);
    for (const socket of sockets.splice(0)) socket.end();
  }
  await visits;
});

test.each([
  ["is off", async () => ({ port: await closedPort() }), "is unreachable over SSH", true],
  ["rejects the key", () => ({ privateKey: newKey().private }), "Check ssh.bastion.user", false],
  ["has another key", () => ({ hostKey: newKey().public }), "in ssh.bastion.hostKey", false],
  ["does not forward", async () => (await start(false)).login, "AllowTcpForwarding", false],
])("a bastion that %s is blamed, and the node is not given up", async (_, edit, words, lacks) => {
  const [bastion, host] = [await start(true), await start(false)];
  const visit = await survey(nodeBehind({ ...bastion.login, ...(await edit()) }, host.login));
  expect(visit).toMatchObject({ lacksAccess: lacks, isUnreachable: false });
  expect(visit.problem.message).toContain("the bastion 127.0.0.1:");
  expect(visit.problem.message).toContain(words);
  expect(visit.problem.message).not.toContain("lost: true");
  expect(host.takeActivity().dials).toBe(0);
});

test("a bastion is held to the key in the state, or else to the first that it shows", async () => {
  const [bastion, host] = [await start(true), await start(false)];
  const { hostKey, ...login } = bastion.login;
  const machine = (key, script) => ({
    delete: script,
    connection: { proxy: { ...login, hostKey: key } },
  });
  const visit = async (...machines) => {
    const node = nodeBehind(login, host.login);
    pinBastions([node], storedBastionKeys(machines));
    return [await survey(node), bastionKeyOf(node.ssh.bastion), host.takeActivity().dials];
  };
  const old = newKey().public;
  const refusal = { problem: { message: expect.stringContaining("pinned at first contact") } };
  expect(await visit(machine(old, "teardown"))).toMatchObject([refusal, old, 0]);
  // The second is a lost host's.
  expect((await visit(machine(undefined, "teardown"), machine(old))).slice(1)).toEqual([
    hostKey,
    1,
  ]);
  // By now the login is open, and shared.
  expect(await visit(machine(old, "teardown"))).toMatchObject([refusal, old, 0]);
});

test("a host that the bastion does not reach is unreachable", async () => {
  const [bastion, host] = [await start(true), await start(false)];
  const visit = await survey(
    nodeBehind(bastion.login, { ...host.login, port: await closedPort() }),
  );
  expect(visit.isUnreachable).toBe(true);
  expect(visit.problem.message).toContain("unreachable over SSH from the bastion");
});

describe("the tunnel", () => {
  test("goes through the bastion to a server that answers", async () => {
    const bastion = await start(true);
    const ports = [await closedPort(), await listen(createServer((socket) => socket.end("hello")))];
    const ways = ports.map((port) => ({ host: "127.0.0.1", port, bastion: bastion.login }));
    const tunnel = await openTunnel(0, ways);
    onTestFinished(() => void tunnel.close());
    expect(tunnel.address().address).toBe("127.0.0.1");
    expect(await text(connect(tunnel.address().port, "127.0.0.1"))).toBe("hello");
    expect(await probePort(ways[1])).toBe("open");
    expect(bastion.takeActivity().dials).toBe(1);
  });

  test("is needed only if no control-plane node is reached directly", () => {
    const ssh = { bastion: { host: "gate.example" } };
    expect(needsTunnel(specOf({ ssh }))).toBe(true);
    expect(needsTunnel(specOf({ ssh, ...editNode("cp-2", { ssh: { direct: true } }) }))).toBe(
      false,
    );
  });

  test("has a port of its own for each cluster", () => {
    // Users' kubeconfigs name these.
    expect(["a", "b"].map((identity) => tunnelPort(specOf(), identity))).toEqual([26610, 20566]);
    expect(tunnelPort(specOf({ api: { tunnelPort: 6443 } }), "a")).toBe(6443);
  });
});

test("the bastion takes the cluster's login, but no passphrase for a key of its own", () => {
  const [clusters, own] = [newKey().private, newKey().private];
  const ssh = { user: "ubuntu", port: 2222, privateKey: clusters, privateKeyPassword: "pass" };
  const bastionOf = (bastion) => specOf({ ssh: { ...ssh, bastion } }).nodes[0].ssh.bastion;
  const host = "gate.example";
  expect(bastionOf({ host })).toEqual({ ...ssh, host, port: 22 });
  expect(bastionOf({ host, privateKey: own })).toEqual({
    host,
    port: 22,
    user: "ubuntu",
    privateKey: own,
  });
});
