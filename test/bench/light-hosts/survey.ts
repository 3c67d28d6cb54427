import { ports } from "../../../components/spec/index.ts";
import { gateway } from "../../../lab/addresses.ts";
import { lightRange } from "./addresses.ts";
import { factLines } from "./fact-lines.ts";

/** The programs whose version each Unit's driver reports. */
const programs = { runtime: ["containerd"], kubelet: ["kubernetes", "kubelet"] };

const listeners = {
  kubelet: ["tcp", ports.kubelet, "kubelet"],
  balancer: ["tcp", ports.balancer, "haproxy"],
  "pod-network": ["udp", ports.vxlan, ""],
};

/** What survey.sh would say on a healthy worker that was sent the same. */
export function answerSurvey(host) {
  const now = Math.floor(Date.now() / 1000);
  return factLines([
    ["os", "Debian GNU/Linux 13 (trixie)", "debian "],
    ["architecture", "x86_64"],
    ["has", "systemd"],
    ["has", "cgroup-v2"],
    ["nameserver", gateway],
    ["address", "127.0.0.1"],
    ["address", host.address],
    ["segment", lightRange],
    ["listener", "tcp", 22, "sshd"],
    ["free-space", 16 * 1024 * 1024],
    ["arrival", host.address],
    ...(host.claim === undefined ? [] : nodeFacts(host, now)),
    ["clock", now],
  ]);
}

function* nodeFacts({ claim, release, settings, staged, installers, units }, now) {
  yield ["claim", claim];
  yield ["release", release];
  for (const setting of Object.entries(settings)) yield ["setting", ...setting];
  const backends = units.get("balancer")?.settings.BACKENDS.split(",") ?? [];
  for (const backend of backends) yield ["backend", backend];
  for (const fingerprint of staged.keys()) yield ["staged", fingerprint];
  for (const digest of installers.keys()) yield ["installer", digest];
  for (const [name, unit] of units) yield* unitFacts(name, unit, now);
}

function* unitFacts(name, { digest, history, fingerprint = "", settings, expiries }, now) {
  yield ["unit", name, digest, history.slice(-100).join(" ")];
  yield ["fingerprint", name, fingerprint];
  yield ["rotation", name, settings.ROTATION ?? ""];
  if (settings.VERSION) yield ["applied-version", name, settings.VERSION];
  for (const expiry of expiries) yield ["expiry", ...expiry];
  if (expiries.some(([, end]) => end <= now)) yield ["ailment", name, "has an expired certificate"];
  for (const program of programs[name] ?? []) yield ["version", program, settings.VERSION];
  if (listeners[name]) yield ["listener", ...listeners[name]];
}
