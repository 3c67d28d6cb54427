import { splitHostPort } from "../addresses.ts";
import { checkFields } from "../config-files/check-fields.ts";
import { secondsOf } from "../config-files/field-types.ts";
import { kubeProxyConfig } from "../config-files/kube-proxy-fields.ts";
import { asMap, type Check, type Draft, livingNodes, mapAt, versionOf } from "../draft.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { minorsBetween } from "../versions.ts";

export const kubeProxyConfigChecks: Check[] = [
  fieldsAndTypes,
  localTraffic,
  syncPeriods,
  nodePorts,
  bindAddresses,
];

const path = ["kubeProxy", "config"];
const configOf = ({ written }: Draft): Record<string, unknown> => mapAt(written, ...path);

/** Every node runs the cluster's version of kube-proxy, a pinned one too. */
function fieldsAndTypes(draft: Draft): Iterable<Problem> {
  const program = {
    name: "kube-proxy",
    version: versionOf(draft),
    versionKey: "kubernetesVersion",
  };
  return checkFields(kubeProxyConfig, configOf(draft), path, program);
}

function* localTraffic(draft: Draft): Generator<Problem> {
  const { detectLocalMode, detectLocal } = configOf(draft);
  const needs = { BridgeInterface: "bridgeInterface", InterfaceNamePrefix: "interfaceNamePrefix" };
  for (const [mode, key] of Object.entries(needs)) {
    if (detectLocalMode !== mode || !isBlank(asMap(detectLocal)[key])) continue;
    yield problemAt(
      [...path, "detectLocalMode"],
      `is ${mode}, which needs detectLocal.${key}. Add it.`,
    );
  }
}

function* syncPeriods(draft: Draft): Generator<Problem> {
  const mode = asMap(draft.written.kubeProxy).mode === "nftables" ? "nftables" : "iptables";
  const { syncPeriod, minSyncPeriod } = asMap(configOf(draft)[mode]);
  const [longest, shortest] = [secondsOf(syncPeriod) || 30, secondsOf(minSyncPeriod) || 1];
  if (shortest <= longest) return;
  yield problemAt(
    [...path, mode],
    `leaves minSyncPeriod at ${shortest}s, which is longer than syncPeriod, ${longest}s. Set both.`,
  );
}

function* nodePorts(draft: Draft): Generator<Problem> {
  const { nodePortAddresses: entries } = configOf(draft);
  if (!Array.isArray(entries) || entries.length < 2 || !entries.includes("primary")) return;
  if (minorsBetween("1.37", versionOf(draft)) >= 0) return;
  yield problemAt(
    [...path, "nodePortAddresses"],
    "has primary beside other entries, which kube-proxy takes only from 1.37. Keep one or the other.",
  );
}

/** All nodes share the file, so with one node's address kube-proxy would start on no other. */
function* bindAddresses(draft: Draft): Generator<Problem> {
  const nodes = livingNodes(draft);
  for (const key of ["healthzBindAddress", "metricsBindAddress"]) {
    const written = configOf(draft)[key];
    if (typeof written !== "string" || nodes.length < 2) continue;
    const owner = nodes.find(({ address }) => address === splitHostPort(written).host);
    if (!owner) continue;
    yield problemAt(
      [...path, key],
      `is the address of ${formatPath([owner.name])}, on which the other nodes cannot listen. Use 0.0.0.0.`,
    );
  }
}
