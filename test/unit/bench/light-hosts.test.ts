import { execFileSync, spawn } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:https";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { awaitOutput } from "../../../components/engine/pulumi/internals.ts";
import { execute, runOverSsh } from "../../../components/engine/ssh/ssh.ts";
import {
  credentialsFileSet,
  digestOf,
  fingerprintOf,
} from "../../../components/engine/unit/credentials.ts";
import { renderFileSet, renderUnit } from "../../../components/engine/unit/file-set.ts";
import { receiveScript } from "../../../components/engine/unit/installer.ts";
import { repairReason, restagingReason } from "../../../components/engine/unit/repair.ts";
import { asRoot } from "../../../components/engine/unit/scripts.ts";
import { datagramsPerFlow, probe } from "../../../components/node-services/blocked-ports/probe.ts";
import { renderKubelet } from "../../../components/node-services/node/kubelet/render-kubelet.ts";
import { renderBalancer } from "../../../components/node-services/node/render-balancer.ts";
import { renderPodNetwork } from "../../../components/node-services/pod-network/render.ts";
import { paths } from "../../../components/spec/paths.ts";
import { lightWorkers } from "../../bench/light-hosts/index.ts";
import { startProcess } from "../../bench/light-hosts/process.ts";
import { newKey } from "../../contract/ssh-server.ts";
import { newAuthority } from "../../fixtures/authorities.ts";
import {
  checkFeatures,
  findWarnings,
  installerFor,
  preflight,
  renderRuntime,
  settingsOf,
  survey,
} from "../../fixtures/engine.ts";
import { identity } from "../../fixtures/facts.ts";
import { scriptFolders, scriptText } from "../../fixtures/scripts.ts";
import { nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

const loopback = "127.0.0.1";
const claim = `${identity}/light-1`;
const spec = specOf({
  ssh: { user: "admin", privateKey: newKey().private },
  nodes: { ...nodeMap(3, 0), ...lightWorkers(2) },
});

const ca = newAuthority("kubernetes");
const leaf = (name, ...extensions) => newAuthority(name, { issuer: ca, days: 100, extensions });
const apiServer = leaf("kube-apiserver", `subjectAltName=IP:${loopback}`);
const kubelet = leaf("system:node:light-1", "extendedKeyUsage=clientAuth");
const credentials = Object.entries({
  "ca.crt": ca.certificate,
  "kubelet.crt": kubelet.certificate,
  "kubelet.key": kubelet.privateKey,
}).map(([name, text]) => {
  const content = pulumi.output(text);
  return { path: `${paths.pki}/${name}`, content, publicPart: content };
});
const fingerprint = await awaitOutput(fingerprintOf(credentials));
const stagedBundle = await awaitOutput(credentialsFileSet({ kubelet: credentials }));

beforeEach(() => void vi.stubEnv("SSH_AUTH_SOCK", undefined));
afterEach(() => void vi.unstubAllEnvs());

/** Records each request, and answers with `codes` in turn, then with success. */
async function startApi(codes) {
  const requests = [];
  const tls = { ca: ca.certificate, cert: apiServer.certificate, key: apiServer.privateKey };
  const server = createServer({ ...tls, requestCert: true }, async (request, response) => {
    const user = request.socket.getPeerCertificate().subject.CN;
    requests.push({ line: `${request.method} ${request.url}`, user, body: await json(request) });
    response.writeHead(codes.shift() ?? 201).end("{}");
  });
  await once(server.listen(0, loopback), "listening");
  onTestFinished(() => void server.close());
  return { requests, apiUrl: `https://${loopback}:${server.address().port}` };
}

async function startHost(...apiCodes) {
  const { requests, apiUrl } = await startApi(apiCodes);
  const hosts = await startProcess(
    { address: loopback, sshPort: 0, kubeletPort: 0, apiUrl },
    ([program, ...args]) => spawn(program, args),
  );
  onTestFinished(hosts.stop);
  const listed = nodeOf(spec, "light-1");
  const node = { ...listed, ssh: { ...listed.ssh, host: loopback, port: hosts.ports.ssh } };
  const units = [
    renderRuntime(spec, node),
    renderKubelet(spec, node),
    renderBalancer(spec),
    renderPodNetwork(spec, "two-workers"),
  ];
  const bundles = Object.fromEntries(units.map((unit) => [unit.name, renderUnit(unit)]));
  const installer = installerFor(node);
  const settings = settingsOf(spec, node);
  const scripts = renderFileSet([...installer.files, ...settings]);

  const attempt = (words, input = "") => runOverSsh(node.ssh, asRoot(node, ...words), input);
  const run = async (words, input) =>
    expect(await attempt(words, input)).toMatchObject({ exitCode: 0, stderr: "" });
  const apply = (name, bundle = bundles[name]) =>
    run(installed("unit", claim, name, ...(name === "kubelet" ? [fingerprint] : [])), bundle);
  async function deliver(names = Object.keys(bundles)) {
    await run(["bash", "-s", installer.digest], receiveScript() + installer.text);
    await run(
      ["bash", `${paths.keelson}/installers/${installer.digest}`, claim],
      renderFileSet(settings),
    );
    await run(installed("stage-credentials", claim, "0"), stagedBundle);
    for (const name of names) await apply(name);
  }
  const facts = async () => (await survey(node)).facts;
  return { ...hosts, node, requests, scripts, bundles, attempt, run, apply, deliver, facts };
}

const installed = (script, ...words) => ["bash", `${paths.scripts}/host/${script}.sh`, ...words];

// A host has the address at which it is dialled.
const refusalsOf = (node, facts) =>
  preflight({ spec, node: { ...node, address: loopback }, facts }, identity);

test("the spec takes hundreds of light workers, and each keeps its address", () => {
  const nodes = { ...nodeMap(3, 0), ...lightWorkers(253) };
  expect(specOf({ nodes }).nodes).toHaveLength(256);
  expect(nodes).toMatchObject(lightWorkers(10));
});

test("a blank host is admitted", async () => {
  const { node, facts } = await startHost();
  const blank = await facts();
  expect(refusalsOf(node, blank)).toEqual([]);
  expect(repairReason(blank, "scripts").text).toBe("scripts is not on the host");
});

test("a delivered host reports what it was sent, and needs no repair", async () => {
  const { node, scripts, bundles, deliver, facts } = await startHost();
  await deliver();
  const found = await facts();
  for (const [name, bundle] of Object.entries({ scripts, ...bundles })) {
    expect(found.units.get(name).digest).toBe(digestOf(bundle));
    expect(repairReason(found, name, { digest: digestOf(bundle) })).toBeUndefined();
  }
  expect(found.units.get("kubelet").fingerprint).toBe(fingerprint);
  expect(restagingReason(found, [fingerprint])).toBeUndefined();
  expect(found.settings.get("NODE_ADDRESS")).toBe("10.78.0.1");
  expect(found.backends).toEqual(["192.0.2.11", "192.0.2.12", "192.0.2.13"]);
  expect(Object.fromEntries(found.versions)).toEqual({
    containerd: spec.versions.containerd,
    kubernetes: "1.34.3",
    kubelet: "1.34.3",
  });
  expect(found.expiries.get(`${paths.pki}/kubelet.crt`)).toEqual(
    new X509Certificate(kubelet.certificate).validToDate,
  );
  const all = new Map([[node.name, found]]);
  expect(refusalsOf(node, found)).toEqual([]);
  expect([...checkFeatures(spec, all), ...findWarnings(spec, all)]).toEqual([]);
});

test("a missing Unit shows, and so does a return to earlier files", async () => {
  const { bundles, deliver, apply, facts } = await startHost();
  await deliver(["runtime", "kubelet", "pod-network"]);
  const grown = renderUnit(renderPodNetwork(spec, "three-workers"));
  await apply("pod-network", grown);
  const found = await facts();
  const reason = (bundle) => repairReason(found, "pod-network", { digest: digestOf(bundle) })?.text;
  expect(repairReason(found, "balancer").text).toBe("balancer is not on the host");
  expect(reason(grown)).toBeUndefined();
  expect(reason(bundles["pod-network"])).toBe("pod-network goes back to earlier files");
});

test("the kubelet's certificate registers a Node that the pod network can read", async () => {
  const { requests, deliver } = await startHost();
  await deliver();
  expect(requests).toMatchObject([{ line: "POST /api/v1/nodes", user: "system:node:light-1" }]);
  const { body } = requests[0];
  expect(body.status.conditions).toMatchObject([{ type: "Ready", status: "Unknown" }]);
  const items = [{ ...body, spec: { podCIDR: "10.244.3.0/24" } }];
  const input = JSON.stringify({ data: { "light-1": "10.78.0.1" } }) + JSON.stringify({ items });
  const ranges = { ipv4: "10.244.0.0/16", ipv4_size: "24", ipv6: "", ipv6_size: "" };
  const flags = Object.entries(ranges).flatMap((pair) => ["--arg", ...pair]);
  const words = [
    "-nr",
    "-L",
    scriptFolders.get("network"),
    ...flags,
    scriptText("network/nodes.jq"),
  ];
  const line = execFileSync("jq", words, { input });
  expect(String(line)).toBe("light-1 10.78.0.1 10.244.3.0/24 1500\n");
});

test("registration outlasts a failing API, and updates a Node that exists", async () => {
  const { requests, deliver } = await startHost(503, 409);
  await deliver();
  expect(requests.slice(2)).toMatchObject([
    {
      line: "PATCH /api/v1/nodes/light-1/status",
      body: { status: { nodeInfo: { kubeletVersion: "v1.34.3" } } },
    },
  ]);
});

test("probes find open paths, and their datagrams are sent and counted", async () => {
  const { node, ports } = await startHost();
  const { hostKey } = await survey(node);
  const flow = (protocol, number) => ({
    target: { address: loopback },
    port: { protocol, number },
  });
  const receiver = createSocket("udp4");
  let received = 0;
  await once(receiver.on("message", () => received++).bind(0, loopback), "listening");
  const datagrams = flow("udp", receiver.address().port);

  const before = await probe(node, hostKey, [flow("tcp", ports.kubelet), datagrams]);
  expect([...before.answers]).toEqual([[`${loopback}:${ports.kubelet}`, "open"]]);
  await expect.poll(() => received).toBe(datagramsPerFlow);
  await once(receiver.close(), "close");
  const after = await probe(node, hostKey, [datagrams]);
  const arrived = after.unclaimedDatagrams - before.unclaimedDatagrams;
  expect(arrived).toBeGreaterThanOrEqual(datagramsPerFlow);

  await once(connect(ports.kubelet, loopback).resume(), "close");
});

test("only the owner's teardown leaves the host blank", async () => {
  const { deliver, run, facts } = await startHost();
  const script = `${paths.scripts}/host/teardown.sh`;
  const tearDown = (claim) => run(["sh", "-c", `test ! -e ${script} || bash ${script} ${claim}`]);
  await deliver();
  await tearDown("another/light-1");
  expect((await facts()).claim).toBe(claim);
  await tearDown(claim);
  expect(await facts()).toMatchObject({ claim: undefined, units: new Map() });
});

test("what a worker would not take fails, and changes nothing", async () => {
  const { bundles, deliver, attempt, facts } = await startHost();
  await deliver([]);
  for (const [words, input, complaint] of [
    [["uptime"], "", "does not know this command"],
    [["bash", "-s"], "uptime\n", "does not know this command"],
    [installed("unit", claim, "etcd"), bundles.runtime, "does not know this command"],
    [installed("unit", "another/light-1", "runtime"), bundles.runtime, "is not another"],
    [installed("unit", claim, "runtime"), bundles.runtime.slice(0, 100), "incomplete"],
    [installed("unit", claim, "kubelet", "0123"), bundles.kubelet, "are not on the host"],
  ]) {
    const stderr = expect.stringContaining(complaint);
    expect(await attempt(words, input)).toMatchObject({ exitCode: 1, stderr });
  }
  expect([...(await facts()).units.keys()]).toEqual(["scripts", "credentials"]);
});

// The hosts notice a closed connection in their own time.
const untilIdle = (stats) =>
  expect
    .poll(stats, { timeout: 30_000 })
    .toEqual({ connections: 0, mostOpen: 0, mostCommandsAtOnce: 0 });

test("the hosts outlive a connection that is cut in the middle of a command", async () => {
  const { node, stats, facts } = await startHost();
  await execute(node.ssh, `bash -s ${claim}`, {
    accepts: () => true,
    timeout: 2000,
    attach: (channel) => void channel.write(receiveScript()),
  });
  await untilIdle(stats);
  expect((await facts()).claim).toBeUndefined();
});

test("the statistics start over at each call", async () => {
  const { stats, facts } = await startHost();
  await facts();
  expect(await stats()).toEqual({ connections: 1, mostOpen: 1, mostCommandsAtOnce: 1 });
  await untilIdle(stats);
});
