import { expect, test } from "vitest";
import { renderApiServer } from "../../../components/node-services/control-plane/render-api-server.ts";
import {
  renderControllerManager,
  renderScheduler,
} from "../../../components/node-services/control-plane/render-controllers.ts";
import { flagsOf, podOf, yamlOf } from "../../fixtures/bundles.ts";
import { specOf } from "../../fixtures/specs.ts";

const node = { address: "192.0.2.11", role: "control-plane" };

function render(stack: object) {
  const spec = specOf({ nodes: { "cp-1": node }, ...stack });
  return {
    apiServer: renderApiServer(spec, spec.nodes[0], ["https://192.0.2.11:2379"]),
    controllerManager: renderControllerManager(spec, spec.nodes[0]),
    scheduler: renderScheduler(spec, spec.nodes[0]),
  };
}

test("dual stack gives both ranges, and a mask for each family in place of the single one", () => {
  const { apiServer, controllerManager } = render({
    nodes: { "cp-1": { ...node, ipv6Address: "2001:db8::11" } },
    network: { ipv6: { podCidr: "fd00:1::/56", serviceCidr: "fd00:2::/112" } },
  });
  const services = { "service-cluster-ip-range": "10.96.0.0/12,fd00:2::/112" };
  expect(flagsOf(apiServer)).toMatchObject(services);
  expect(flagsOf(controllerManager)).toMatchObject({
    ...services,
    "cluster-cidr": "10.244.0.0/16,fd00:1::/56",
    "node-cidr-mask-size-ipv4": "24",
    "node-cidr-mask-size-ipv6": "64",
  });
  expect(flagsOf(controllerManager)).not.toHaveProperty("node-cidr-mask-size");
});

test("an external cloud reaches the controller manager alone", () => {
  const { controllerManager, apiServer } = render({
    cloud: { provider: "external" },
    addons: { cloud: { files: "cloud.yaml", cloudController: true } },
  });
  expect(flagsOf(controllerManager)["cloud-provider"]).toBe("external");
  expect(apiServer).toEqual(render({}).apiServer);
});

test("with metrics, the controllers listen and are probed at the node's address", () => {
  const { controllerManager, scheduler } = render({ metrics: { enabled: true } });
  for (const unit of [controllerManager, scheduler]) {
    const { startupProbe, livenessProbe, readinessProbe } = podOf(unit).containers[0];
    const probed = [startupProbe, livenessProbe, readinessProbe].map(({ httpGet }) => httpGet.host);
    const hosts = [
      flagsOf(unit)["bind-address"],
      new URL(unit.settings.HEALTH_URL).hostname,
      ...probed,
    ];
    expect(new Set(hosts)).toEqual(new Set([node.address]));
  }
});

test("with a floating address, an API server binds all addresses and advertises its own", () => {
  expect(flagsOf(render({ api: { floatingAddress: "192.0.2.100" } }).apiServer)).toMatchObject({
    "bind-address": "0.0.0.0",
    "advertise-address": node.address,
  });
});

const ownNetwork = { network: { cni: "none" }, addons: { pods: { files: "cni.yaml", cni: true } } };

test("without kube-proxy, an API server calls pods instead of Services", () => {
  const { apiServer } = render({ ...ownNetwork, kubeProxy: { enabled: false } });
  expect(flagsOf(apiServer)["enable-aggregator-routing"]).toBe("true");
});

const joining = { ...ownNetwork, bootstrapTokens: { edge: { expiresAt: "2030-01-01T00:00:00Z" } } };

test("bootstrap tokens open cluster-info to anonymous callers, and no other object", () => {
  const { apiServer } = render(joining);
  const paths = yamlOf(apiServer, "authentication.yaml").anonymous.conditions.map(
    ({ path }) => path,
  );
  expect(flagsOf(apiServer)["enable-bootstrap-token-auth"]).toBe("true");
  expect(paths.filter((path) => !path.endsWith("z"))).toEqual([
    "/api/v1/namespaces/kube-public/configmaps/cluster-info",
  ]);
});

test.each([
  [{}, "*,bootstrapsigner"],
  [{ controllers: "*,-ttl,tokencleaner" }, "*,-ttl,tokencleaner,bootstrapsigner"],
])("bootstrap tokens add the signer to %j", (extraArgs, expected) => {
  const { controllerManager } = render({ ...joining, controllerManager: { extraArgs } });
  expect(flagsOf(controllerManager).controllers).toBe(expected);
});
