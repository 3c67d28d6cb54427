import { beforeAll, describe, expect, test } from "vitest";
import {
  answersToAll,
  apiAnswers,
  bearer,
  controlPlaneUrls,
  currentCallers,
  pkiFile,
} from "../support/callers.ts";
import { etcdctl, eventually, nodeNames } from "../support/cluster.ts";
import { underLoad } from "../support/load.ts";
import {
  expectNewServiceAnswers,
  expectOnlyNewCaPublished,
  expectVeteranUndisturbed,
  mounted,
  replacedObjects,
  startVeteran,
} from "../support/rotation-checks.ts";
import { succeeded } from "../support/stack.ts";
import { refusedHandshake } from "../support/tls-probes.ts";

const keys = ["ca", "etcdCa", "frontProxyCa", "serviceAccountKey", "encryptionKey"];
const allAt = (stage) => Object.fromEntries(keys.map((key) => [key, { generation: 2, stage }]));

const signerOf = (token) => JSON.parse(Buffer.from(token.split(".")[0], "base64url")).kid;

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration";

const tokenSecret = {
  apiVersion: "v1",
  kind: "Secret",
  type: "kubernetes.io/service-account-token",
  metadata: { name: "robot", annotations: { "kubernetes.io/service-account.name": "default" } },
};

/** The CRD's schema takes it, and the webhook fails open. So only a working webhook refuses it. */
const contradictoryAutoscaler = {
  apiVersion: "autoscaling.k8s.io/v1",
  kind: "VerticalPodAutoscaler",
  metadata: { name: "contradictory" },
  spec: {
    targetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "absent" },
    updatePolicy: { updateMode: "Off" },
    resourcePolicy: {
      containerPolicies: [
        { containerName: "*", minAllowed: { cpu: "2" }, maxAllowed: { cpu: "1" } },
      ],
    },
  },
};

/** Needs VPA, the load's target, and keys of the first generation. Leaves them at the second. */
export function rotation(stack) {
  const servers = () => controlPlaneUrls(stack).map((url) => `--server=${url}`);
  const fromAll = (answer) => servers().map(() => answer);
  const accepted = () => {
    const all = fromAll(200);
    return { admin: all, frontProxy: all, token: all, etcd: all };
  };
  const storedToken = async () => atob((await stack.get("secret", "robot")).data.token);
  const inEtcd = (name) => stack.on("cp-1", `${etcdctl} get /registry/secrets/default/${name}`);
  const createSecret = (name) =>
    stack.kubectl("create", "secret", "generic", name, "--from-literal=word=swordfish");

  async function expectReadable(name) {
    for (const server of servers()) {
      expect(atob((await stack.get(server, "secret", name)).data.word)).toBe("swordfish");
    }
  }

  async function objectUids() {
    const kinds = "services,deployments,daemonsets,secrets,mutatingwebhookconfigurations";
    const { items } = await stack.get(kinds, "--namespace=kube-system");
    items.push(await stack.get("apiservice", "v1beta1.metrics.k8s.io"));
    return Object.fromEntries(
      items.map(({ kind, metadata }) => [`${kind} ${metadata.name}`, metadata.uid]),
    );
  }

  /** Each API server has its own front-proxy certificate, and its own connections. */
  async function expectAddonsWork() {
    const input = JSON.stringify(contradictoryAutoscaler);
    for (const server of servers()) {
      await eventually(async () => {
        const table = await stack.kubectl(server, "top", "nodes", "--no-headers");
        expect(table.match(/^\S+(?= +\d+m )/gm)).toEqual(nodeNames(stack));
        const create = ["kubectl", server, "create", "--dry-run=server", "--filename=-"];
        const { stderr } = await stack.run(create, { input });
        expect(stderr).toContain("max resource for cpu is lower than min");
      });
    }
  }

  function expectEachKeyNamed(refusal) {
    for (const key of keys) expect(refusal).toContain(`rotation.${key}: `);
  }

  /** Returns the preview. A fault in that does not keep the cluster from the stage. */
  async function goTo(stage) {
    stack.settings.rotation = allAt(stage);
    const preview = await stack.preview();
    expect.soft(replacedObjects(preview)).toEqual([]);
    await underLoad(stack, `rotation, ${stage}`, "worker-1", async () => {
      expect.soft(replacedObjects(await stack.up())).toEqual([]);
    });
    return preview;
  }

  /** What there was before the rotation. */
  const old = {};

  beforeAll(async () => {
    old.veteran = await startVeteran(stack);
    await createSecret("heirloom");
    await stack.kubectl("annotate", "secret", "heirloom", `${lastApplied}={}`);
    await stack.apply(tokenSecret);
    Object.assign(old, {
      callers: await currentCallers(stack),
      authorities: `${await pkiFile(stack, "ca.crt")}\n${await pkiFile(stack, "front-proxy-ca.crt")}`,
      storedToken: await eventually(storedToken),
      uids: await objectUids(),
    });
  });

  function testWhatEveryStageKeeps() {
    test("a pod from before reaches the API with its token and the CA that it began with", () =>
      expectVeteranUndisturbed(stack, old.veteran));

    test("no API object was replaced", async () => {
      expect(Object.keys(old.uids)).toEqual(
        expect.arrayContaining([
          "Service kube-dns",
          "Deployment vpa-admission-controller",
          "MutatingWebhookConfiguration vpa-webhook-config",
        ]),
      );
      expect(await objectUids()).toEqual(old.uids);
    });

    test("kubectl top and the VPA webhook work", expectAddonsWork);
  }

  function testWhatLastsUntilRetire() {
    test("the old certificates and tokens work", async () => {
      expect(await answersToAll(stack, old.callers)).toEqual(accepted());
      expect(await storedToken()).toBe(old.storedToken);
      expect(await apiAnswers(stack, bearer(old.storedToken))).toEqual(fromAll(200));
    });

    test("pulumi refresh works, and drops nothing", async () => {
      const result = await stack.pulumi("refresh", "--yes", "--skip-preview");
      succeeded(result);
      expect(result.output).not.toMatch(/\d+ deleted|cluster is unreachable/);
    });
  }

  describe("before", () => {
    test("kubectl top and the VPA webhook work", expectAddonsWork);

    test("skipping trust is refused", async () => {
      expectEachKeyNamed(await stack.refusalOf({ rotation: allAt("switch") }));
    });
  });

  describe("trust", () => {
    test("all five keys get there under load", () => goTo("trust"));
    testWhatEveryStageKeeps();
    testWhatLastsUntilRetire();

    test("skipping switch is refused", async () => {
      expectEachKeyNamed(await stack.refusalOf({ rotation: allAt("retire") }));
    });
  });

  describe("switch", () => {
    test("all five keys get there under load", () => goTo("switch"));
    testWhatEveryStageKeeps();
    testWhatLastsUntilRetire();

    test("a Secret from before is stored under the new key", async () => {
      expect(await inEtcd("heirloom")).toContain("k8s:enc:secretbox:v1:g2-");
      expect((await stack.get("secret", "heirloom")).metadata.annotations).toEqual({
        [lastApplied]: "{}",
      });
    });

    test("a pod from before has a token from the new key", async () => {
      expect(signerOf(await mounted(stack, "token"))).not.toBe(signerOf(old.veteran.token));
    });

    test("dropping the rotation from the stack file is refused", async () => {
      const { rotation } = stack.settings;
      delete stack.settings.rotation;
      const said = await stack.refusalOf({}).finally(() => (stack.settings.rotation = rotation));
      expectEachKeyNamed(said);
    });
  });

  describe("retire", () => {
    test("all five keys get there under load, after a warning about snapshots", async () => {
      expect(await goTo("retire")).toMatch(/rotation\.encryptionKey: .*snapshots/);
    });
    testWhatEveryStageKeeps();

    test("the old certificates and tokens are rejected, and new ones work", async () => {
      expect(await answersToAll(stack, await currentCallers(stack))).toEqual(accepted());
      expect(await answersToAll(stack, old.callers)).toEqual({
        admin: fromAll(401),
        frontProxy: fromAll(401),
        token: fromAll(401),
        etcd: fromAll(expect.stringMatching(refusedHandshake)),
      });
    });

    test("extension API servers are told of the new CAs alone", async () => {
      await expectOnlyNewCaPublished(stack, "client-ca-file", "ca.crt", old.authorities);
      await expectOnlyNewCaPublished(
        stack,
        "requestheader-client-ca-file",
        "front-proxy-ca.crt",
        old.authorities,
      );
    });

    test("a service account's Secret has a working token again", async () => {
      expect(await apiAnswers(stack, bearer(old.storedToken))).toEqual(fromAll(401));
      await eventually(async () => {
        expect(await apiAnswers(stack, bearer(await storedToken()))).toEqual(fromAll(200));
      }, 60);
    });

    test("a Secret from before is readable", () => expectReadable("heirloom"));

    test("DNS and kube-proxy learn of a new Service", () => expectNewServiceAnswers(stack));

    test("stepping back is refused", async () => {
      expectEachKeyNamed(await stack.refusalOf({ rotation: allAt("switch") }));
    });

    test("the next preview is clean", () => stack.expectNothingToDo());
  });

  const fourRuns = { timeout: 30 * 60_000 };
  test("a Secret written under a key that is then given up stays readable", fourRuns, async () => {
    const moveTo = (generation, stage) => {
      stack.settings.rotation.encryptionKey = { generation, stage };
      return stack.up();
    };
    await underLoad(stack, "an encryption key, there and back", "worker-1", async () => {
      await moveTo(3, "trust");
      await moveTo(3, "switch");
      await createSecret("latecomer");
      expect.soft(await inEtcd("latecomer")).toContain("k8s:enc:secretbox:v1:g3-");
      await moveTo(3, "trust");
      expect.soft(await inEtcd("latecomer")).toContain("k8s:enc:secretbox:v1:g2-");
      await moveTo(2, "retire");
    });
    const names = "grep name: /etc/kubernetes/apiserver/encryption.yaml";
    expect((await stack.on("cp-1", names)).match(/\bg\d+/g)).toEqual(["g2"]);
    await expectReadable("latecomer");
    await expectReadable("heirloom");
  });
}
