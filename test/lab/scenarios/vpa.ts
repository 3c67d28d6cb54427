import { expect, test } from "vitest";
import { eventually, isReady, nodeNames } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";
import { thorough } from "../support/tags.ts";

/** As low as `vpa.minCpu`, so that only measured use can be a reason to evict the pod. */
const writtenRequest = 10;
const labels = { app: "burner" };

const burner = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "burner" },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        terminationGracePeriodSeconds: 0,
        containers: [
          {
            name: "burner",
            image: "docker.io/library/busybox:1.37.0",
            command: ["sh", "-c", "while :; do :; done"],
            resources: { requests: { cpu: `${writtenRequest}m` }, limits: { cpu: "150m" } },
          },
        ],
      },
    },
  },
};

const autoscaler = (updateMode) => ({
  apiVersion: "autoscaling.k8s.io/v1",
  kind: "VerticalPodAutoscaler",
  metadata: { name: "burner" },
  spec: {
    targetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "burner" },
    updatePolicy: { updateMode },
    resourcePolicy: {
      // The limit would otherwise grow with the request.
      containerPolicies: [
        { containerName: "*", controlledResources: ["cpu"], controlledValues: "RequestsOnly" },
      ],
    },
  },
});

const millicores = (cpu) => (cpu.endsWith("m") ? parseInt(cpu) : cpu * 1000);
const requestOf = (pod) => millicores(pod.spec.containers[0].resources.requests.cpu);
const wellAboveTheFloor = 8 * writtenRequest;

/** Starts from Pulumi.dev.yaml's settings, and leaves VPA and metrics-server off. */
export function vpa(stack) {
  const system = (...args) => stack.kubectl("--namespace=kube-system", ...args);
  const namesOf = async (...args) => (await system("get", ...args, "-o=name")).match(/\S+/g) ?? [];
  const admissionPods = "--selector=app.kubernetes.io/name=vpa-admission-controller";

  async function onlyPod(...args) {
    const { items } = await stack.get("pods", ...args);
    expect(items.map(isReady)).toEqual([true]);
    return items[0];
  }
  const burnerPod = () => onlyPod("--selector=app=burner");
  const admissionPod = () => onlyPod("--namespace=kube-system", admissionPods);

  /** Replaces the burner's pod, and returns the request that the next one runs with. */
  async function nextRequest() {
    await stack.kubectl("delete", "pods", "--selector=app=burner");
    return requestOf(await eventually(burnerPod));
  }

  let firstPod;

  test("the API server takes a sound autoscaler, and refuses a misspelt mode", async () => {
    await stack.apply(burner);
    firstPod = await eventually(burnerPod);
    expect(requestOf(firstPod)).toBe(writtenRequest);
    await stack.apply(autoscaler("Recreate"));

    // The webhook skips kube-system, so there the CRD's schema alone decides.
    const input = JSON.stringify(autoscaler("Recreat"));
    const { stderr } = await stack.run(["kubectl", "create", "-n=kube-system", "-f=-"], { input });
    expect(stderr).toContain('spec.updatePolicy.updateMode: Unsupported value: "Recreat"');
  });

  test("kubectl top shows every node, over verified TLS", async () => {
    const { spec } = await stack.get("apiservice", "v1beta1.metrics.k8s.io");
    expect(spec.insecureSkipTLSVerify).toBeUndefined();
    await eventually(async () => {
      const table = await stack.kubectl("top", "nodes", "--no-headers");
      expect(table.match(/^\S+(?= +[1-9]\d*m )/gm)).toEqual(nodeNames(stack));
    });
  });

  // The burner is being measured meanwhile, so the next test meets the new certificate.
  test(
    "a new certificate for the webhook rolls only its pod, and no key shows",
    thorough,
    async () => {
      const exported = async () =>
        succeeded(await stack.run(["pulumi", "stack", "export", "--stack", stack.name]));
      const { urn } = JSON.parse(await exported()).deployment.resources.find(({ urn }) =>
        urn.endsWith(":LocallySignedCert::cluster/vpa-webhook"),
      );
      const before = await namesOf("pods");
      succeeded(await stack.pulumi("up", "--yes", "--skip-preview", "--replace", urn));
      await eventually(admissionPod);
      const after = await namesOf("pods");
      expect(before.filter((pod) => !after.includes(pod))).toEqual([
        expect.stringContaining("pod/vpa-admission-controller-"),
      ]);

      const shown = (await exported()) + stack.transcript;
      for (const name of ["vpa-admission-controller", "metrics-server"]) {
        const key = (await stack.get("secret", name, "--namespace=kube-system")).data["tls.key"];
        expect([key, atob(key).split("\n")[1]].some((form) => shown.includes(form))).toBe(false);
      }
    },
  );

  test(
    "a pod that burns CPU is recreated with a request that follows its use",
    thorough,
    async () => {
      const pod = await eventually(async () => {
        const pod = await burnerPod();
        expect(requestOf(pod)).toBeGreaterThanOrEqual(wellAboveTheFloor);
        return pod;
      }, 300);
      expect(pod.metadata.uid).not.toBe(firstPod.metadata.uid);

      // It uses at most its limit, to which the margin and the histogram's rounding are added.
      const { recommendation } = (await stack.get("vpa", "burner")).status;
      const target = millicores(recommendation.containerRecommendations[0].target.cpu);
      expect(target).toBeGreaterThanOrEqual(wellAboveTheFloor);
      expect(target).toBeLessThan(300);
    },
  );

  test(
    "with the webhook unresponsive, and with it down, pods start as written",
    thorough,
    async () => {
      // From here on, only these tests replace the pod.
      await stack.apply(autoscaler("Initial"));
      const { nodeName } = (await admissionPod()).spec;
      const container = "$(crictl ps --quiet --name vpa-admission-controller)";
      const pid = await stack.on(nodeName, `crictl inspect ${container} | jq .info.pid`);
      await stack.on(nodeName, `kill -STOP ${pid}`);
      try {
        expect(await nextRequest()).toBe(writtenRequest);
      } finally {
        // Its liveness probe may have ended it by now.
        await stack.on(nodeName, `kill -CONT ${pid} || true`);
      }

      await system("scale", "deployment/vpa-admission-controller", "--replicas=0");
      await eventually(async () => expect(await namesOf("pods", admissionPods)).toEqual([]));
      expect(await nextRequest()).toBe(writtenRequest);
    },
  );

  test(
    "turned off, it leaves no webhook and no pod, but the user's autoscaler",
    thorough,
    async () => {
      const { uid } = (await stack.get("vpa", "burner")).metadata;
      stack.settings.vpa.enabled = false;
      // Which spares the next test the wait for its first measurements.
      stack.settings.metricsServer = { enabled: true };
      const output = await stack.up();

      expect(output.match(/kubernetes:\S+(?= +\S+ +deleted)/g).slice(0, 1)).toEqual([
        expect.stringContaining("MutatingWebhookConfiguration"),
      ]);
      expect(await namesOf("mutatingwebhookconfigurations")).toEqual([]);
      const kinds = "deployments,pods,secrets,services,clusterroles,networkpolicies";
      await eventually(async () => {
        expect(await namesOf(kinds, "--selector=keelson.io/feature=vpa")).toEqual([]);
      });
      expect((await stack.get("vpa", "burner")).metadata.uid).toBe(uid);
    },
  );

  test(
    "turned on again, it resizes new pods, and two recommenders elect a leader",
    thorough,
    async () => {
      Object.assign(stack.settings.vpa, { enabled: true, replicas: { recommender: 2 } });
      await stack.up();
      await eventually(async () => {
        expect(await nextRequest()).toBeGreaterThanOrEqual(wellAboveTheFloor);
      });
      await eventually(async () => {
        const { spec } = await stack.get("lease", "vpa-recommender", "--namespace=kube-system");
        expect(spec.holderIdentity).toMatch(/^vpa-recommender-/);
      });
    },
  );

  test("one edit turns it off, and removes the CRDs and metrics-server with it", async () => {
    await stack.kubectl("delete", "deployment", "burner");
    stack.settings.vpa = { enabled: false, removeCrds: true };
    delete stack.settings.metricsServer;
    await stack.up();

    expect(await namesOf("customresourcedefinitions,mutatingwebhookconfigurations")).toEqual([]);
    await eventually(async () => {
      expect(await namesOf("apiservices,pods", "--selector=keelson.io/feature")).toEqual([]);
    });
  });
}
