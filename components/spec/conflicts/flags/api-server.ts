import { asMap, type Check, type Draft, mapAt } from "../../draft.ts";
import { oneOf, type Problem, quote } from "../../problems.ts";
import { onOrOff } from "../../schema/fields.ts";
import { valuesOf } from "../../schema/flag-kinds.ts";
import { switchIn } from "../../schema/flag-types.ts";
import { checksOfFlags, controlPlaneSize, type FlagSection } from "./section.ts";

export const apiServerChecks: Check[] = checksOfFlags("apiServer", [
  choices,
  limits,
  authorizers,
  tokens,
  frontProxy,
  servedApis,
  nodePorts,
  ownPods,
]);

export const tlsVersions = ["", "VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"];

function choices(flags: FlagSection): Iterable<Problem> {
  const modes = ["batch", "blocking", "blocking-strict"];
  return flags.limitTo({
    "audit-log-format": ["json", "legacy"],
    "audit-log-mode": modes,
    "audit-webhook-mode": modes,
    "storage-backend": ["", "etcd3"],
    "tls-min-version": tlsVersions,
  });
}

function* limits(flags: FlagSection): Generator<Problem> {
  const [reads, writes] = ["max-requests-inflight", "max-mutating-requests-inflight"];
  const ages = ["audit-log-maxage", "audit-log-maxbackup", "audit-log-maxsize"];
  for (const name of [reads, writes, ...ages]) {
    if (flags.number(name) < 0) yield flags.problem(name, "is negative. Use 0 or more.");
  }
  const isFair = flags.switch("enable-priority-and-fairness") !== false;
  if (isFair && flags.number(reads) === 0 && flags.number(writes) === 0) {
    yield flags.problem(
      reads,
      `is 0, as is ${writes}, which leaves priority and fairness nothing to share. Raise one of them.`,
    );
  }
  const chance = flags.number("goaway-chance");
  if (chance < 0 || chance > 0.02) {
    yield flags.problem("goaway-chance", "is out of range. Use 0 to 0.02.");
  }
  if (flags.seconds("request-timeout") < 1) {
    yield flags.problem("request-timeout", "would cut off ordinary requests. Use 1s or more.");
  }
}

function* authorizers(flags: FlagSection, { written }: Draft): Generator<Problem> {
  // With authorization.webhook, these flags are refused whatever their values.
  if (asMap(written.authorization).webhook) return;
  const flag = "authorization-mode";
  const modes = flags.items(flag) ?? (flags.has(flag) ? undefined : ["Node", "RBAC"]);
  if (!modes) return;
  const known = ["Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny"];
  for (const [index, mode] of modes.entries()) {
    if (known.includes(mode) && modes.indexOf(mode) === index) continue;
    yield flags.problem(flag, `${quote(mode)} is unknown or repeated. Use ${oneOf(known)}, once.`);
  }
  const lacking = ["Node", "RBAC"].filter((mode) => !modes.includes(mode));
  if (lacking.length > 0 && !modes.includes("AlwaysAllow")) {
    yield flags.problem(
      flag,
      `lacks ${lacking.join(" and ")}. Kubelets get their rights from Node, and controllers from RBAC. Start it with Node,RBAC.`,
    );
  }
  const files = { ABAC: "authorization-policy-file", Webhook: "authorization-webhook-config-file" };
  for (const [mode, file] of Object.entries(files)) {
    if (modes.includes(mode) === flags.has(file)) continue;
    yield flags.has(file)
      ? flags.problem(file, `needs ${mode} in ${flag}. Set that to Node,RBAC,${mode}.`)
      : flags.problem(flag, `${mode} needs ${file}. Add that flag, or remove ${mode}.`);
  }
}

function* tokens(flags: FlagSection, { written }: Draft): Generator<Problem> {
  const flag = "service-account-issuer";
  const providers = Object.values(mapAt(written.authentication, "oidc"));
  for (const issuer of valuesOf(flags.readable.find(({ name }) => name === flag)?.value)) {
    if (issuer === "") yield flags.problem(flag, "has no value. Give it a URL, or remove it.");
    else if (providers.some((provider) => asMap(provider).issuerUrl === issuer)) {
      yield flags.problem(
        flag,
        `${quote(issuer)} is in authentication.oidc too. Keep one of them.`,
      );
    }
  }
  const lifetime = flags.seconds("service-account-max-token-expiration");
  if (lifetime !== 0 && lifetime < 3600) {
    yield flags.problem("service-account-max-token-expiration", "is too short. Use 1h or more.");
  }
  if (/^(?!https:|$)/i.test(flags.text("service-account-jwks-uri") ?? "")) {
    yield flags.problem("service-account-jwks-uri", "is not an https URL. Start it with https://.");
  }
  if (flags.has("service-account-signing-endpoint")) {
    yield flags.problem(
      "service-account-signing-endpoint",
      "cannot stand beside the signing key, which Keelson issues. Remove it.",
    );
  }
}

/** Aggregated APIs, such as metrics-server, trust the API server by what these flags publish. */
function* frontProxy(flags: FlagSection): Generator<Problem> {
  const isUsersOwn = flags.has("proxy-client-cert-file");
  const needed = {
    "requestheader-username-headers": "X-Remote-User",
    "requestheader-group-headers": "X-Remote-Group",
    // An empty list allows every name.
    ...(!isUsersOwn &&
      flags.has("requestheader-allowed-names") && {
        "requestheader-allowed-names": "front-proxy-client",
      }),
  };
  const consequence = "so aggregated APIs would refuse the API server's requests";
  for (const [flag, item] of Object.entries(needed)) {
    const items = flags.items(flag);
    if (!items || items.some((each) => each.toLowerCase() === item.toLowerCase())) continue;
    yield flags.problem(flag, `lacks ${item}, ${consequence}. Add it.`);
  }
  const authority = flags.text("requestheader-client-ca-file");
  if (!isUsersOwn && (authority === "" || authority === "/etc/kubernetes/pki/ca.crt")) {
    yield flags.problem(
      "requestheader-client-ca-file",
      `is not the front proxy's authority, ${consequence}. Remove it.`,
    );
  }
}

/** What the control plane, the kubelets and Keelson's own objects cannot do without. */
const neededApis = {
  v1: "configmaps endpoints namespaces nodes pods secrets serviceaccounts services",
  "admissionregistration.k8s.io/v1":
    "mutatingwebhookconfigurations validatingwebhookconfigurations",
  "apps/v1": "controllerrevisions daemonsets deployments replicasets statefulsets",
  "authentication.k8s.io/v1": "tokenreviews",
  "authorization.k8s.io/v1": "subjectaccessreviews",
  "coordination.k8s.io/v1": "leases",
  "discovery.k8s.io/v1": "endpointslices",
  "node.k8s.io/v1": "runtimeclasses",
  "policy/v1": "poddisruptionbudgets",
  "rbac.authorization.k8s.io/v1": "clusterrolebindings clusterroles rolebindings roles",
  "scheduling.k8s.io/v1": "priorityclasses",
  "storage.k8s.io/v1": "csidrivers csinodes storageclasses",
};

function* servedApis(flags: FlagSection): Generator<Problem> {
  const settings = new Map(
    flags.items("runtime-config")?.map((item) => {
      const [key = "", value = ""] = item.split("=").map((part) => part.trim());
      return [key.replace(/^(api)?\/v1\b/, "v1"), switchIn(value) ?? true];
    }),
  );
  const isFair = flags.switch("enable-priority-and-fairness") !== false;
  const apis = {
    ...neededApis,
    ...(isFair && { "flowcontrol.apiserver.k8s.io/v1": "flowschemas" }),
  };
  const lost = Object.entries(apis).flatMap(([api, resources]) => {
    // The most specific key wins.
    const isOn = settings.get(api) ?? settings.get("api/ga") ?? settings.get("api/all") ?? true;
    const keys = resources.split(" ").map((resource) => `${api}/${resource}`);
    const off = keys.filter((key) => !(settings.get(key) ?? isOn));
    return !isOn && off.length > 0 ? [api] : off;
  });
  if (lost.length === 0) return;
  yield flags.problem(
    "runtime-config",
    `turns off what the cluster needs: ${lost.join(", ")}. Leave those on.`,
  );
}

function* nodePorts(flags: FlagSection): Generator<Problem> {
  const flag = "service-node-port-range";
  const text = flags.has(flag) ? flags.text(flag)?.trim() : "30000-32767";
  if (text === undefined) return;
  const [, first, sign, second = first] = /^(\d+)(?:([-+])(\d+))?$/.exec(text) ?? [];
  const [low, high] = [Number(first), Number(second) + (sign === "+" ? Number(first) : 0)];
  if (!(low <= high && high <= 65535)) {
    yield flags.problem(flag, `${quote(text)} is not a range of ports. Write it as 30000-32767.`);
    return;
  }
  const port = flags.number("kubernetes-service-node-port");
  if (port > 0 && (port < low || port > high)) {
    yield flags.problem(
      "kubernetes-service-node-port",
      `is outside ${flag}. Use ${low} to ${high}.`,
    );
  }
}

function* ownPods(flags: FlagSection, draft: Draft): Generator<Problem> {
  const { kubeProxy, cloud } = draft.written;
  if (onOrOff.safeParse(asMap(kubeProxy).enabled).data !== false) {
    yield* flags.keepOn({ "allow-privileged": "the pods of kube-proxy would be refused" });
  }
  // "none" leaves the Service "kubernetes" without endpoints, and a wrong count with too few.
  const isCounted = flags.number("apiserver-count", 1) === controlPlaneSize(draft);
  yield* flags.limitTo({
    "endpoint-reconciler-type": ["", "lease", ...(isCounted ? ["master-count"] : [])],
  });
  const types = flags.items("kubelet-preferred-address-types");
  const hasNodeAddress = types?.some((type) => /^(InternalIP|Hostname)$/.test(type)) ?? true;
  if (!hasNodeAddress && !asMap(cloud).provider) {
    yield flags.problem(
      "kubelet-preferred-address-types",
      "names no kind of address that the nodes have, so logs and exec would fail. Add InternalIP.",
    );
  }
}
