import { readFileSync } from "node:fs";
import { renderVariables } from "../../../components/engine/unit/file-set.ts";
import { type FakeHost, test as base } from "./fake-host.ts";

export const cordonMark = "keelson.io/cordoned";
export const budgetRefusal = "The disruption budget web needs 2 healthy pods and has 2 currently";

const thisBoot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
const refusal = { message: "Cannot evict pod", details: { causes: [{ message: budgetRefusal }] } };

const curl = `cd "$ROOT/api"
for url; do
  case $previous in --request) method=$url ;; --data) body=$url ;; esac
  previous=$url
done
pod=\${url##*/pods/} pod=\${pod%/eviction}
case "$method $url" in
  'GET '*/nodes/node-1) cat node ;;
  'PATCH '*/nodes/node-1)
    jq --argjson patch "$body" '. * $patch | del(.. | nulls)' node >patched && mv patched node
    case $body in *'"unschedulable":true'*) echo cordon ;; *) echo uncordon ;; esac >>../calls ;;
  'GET '*/pods?fieldSelector=spec.nodeName=node-1) echo "{\\"items\\": [$(cat pods/* 2>/dev/null | paste -s -d ,)]}" ;;
  'POST '*/eviction)
    if [ -e budget ]; then cat budget; printf '\\n429'; exit; fi
    rm "pods/$pod"; echo "evict $pod" >>../calls ;;
  'DELETE '*) rm "pods/$pod"; echo "delete $pod" >>../calls ;;
  *) exit 7 ;;
esac
printf '\\n200'`;

export function pod(name: string, owner?: string, metadata = {}, phase = "Running") {
  const ownerReferences = owner && [{ kind: owner, controller: true }];
  return {
    metadata: { namespace: "shop", name, uid: name, ownerReferences, ...metadata },
    status: { phase },
  };
}

/** An API server behind a fake curl, with one Node. It adds each write to the file `calls`. */
export class FakeApi {
  readonly #host: FakeHost;

  constructor(host: FakeHost) {
    this.#host = host;
    host.copyScripts("node", "maintenance");
    host.hurry();
    host.fake("curl", curl);
    host.write("usr/local/bin/kubelet", "#!/bin/sh\necho Kubernetes v1.34.1\n", 0o755);
    this.setRollout();
    this.setNode();
  }

  setRollout(settings: Record<string, string> = {}): void {
    const content = renderVariables({
      ...{ LOCAL_API_URL: "https://api.invalid", DRAIN_SECONDS: "90" },
      ...{ IGNORE_DISRUPTION_BUDGETS: "false", IS_ONLY_NODE: "false", ...settings },
    });
    this.#host.write("keelson/rollout.env", content);
  }

  setNode({ ready = "True", version = "v1.34.1", cordonedBy = "", bootID = thisBoot } = {}): void {
    const annotations = cordonedBy === "keelson" ? { [cordonMark]: "true" } : {};
    const node = {
      metadata: { name: "node-1", resourceVersion: "7", annotations },
      spec: cordonedBy ? { unschedulable: true } : {},
      status: {
        conditions: [{ type: "Ready", status: ready }],
        nodeInfo: { kubeletVersion: version, bootID },
      },
    };
    this.#host.write("api/node", JSON.stringify(node));
  }

  addPods(...pods: ReturnType<typeof pod>[]): void {
    for (const each of pods) {
      this.#host.write(`api/pods/${each.metadata.name}`, `${JSON.stringify(each)}\n`);
    }
  }

  refuseEvictions(): void {
    this.#host.write("api/budget", JSON.stringify(refusal));
  }

  get node() {
    return JSON.parse(this.#host.read("api/node"));
  }

  get isCordoned(): boolean {
    return this.node.spec.unschedulable === true;
  }
}

export const test = base.extend<{ api: FakeApi }>({
  api: ({ host }, use) => use(new FakeApi(host)),
});
