import { expect, test } from "vitest";
import { lastingApiUrl } from "../../../components/cluster/api-url.ts";
import { orderUnits } from "../../../components/engine/rollout/order.ts";
import { renderFloatingAddress } from "../../../components/node-services/floating-address/render.ts";
import { foundationUnits, inputsOf } from "../../fixtures/engine.ts";
import { surveyOf, unitFacts, wiped } from "../../fixtures/facts.ts";
import { nodeMap, specOf } from "../../fixtures/specs.ts";

const floatingAddress = "192.0.2.100";
const specWith = (members) => specOf({ nodes: nodeMap(members, 1), api: { floatingAddress } });

function render(members, index = 0, address = floatingAddress) {
  const spec = specWith(members);
  const { files } = renderFloatingAddress(spec, spec.nodes[index], address);
  const contentOf = (wanted) => files.find(({ effect = "restart" }) => effect === wanted).content;
  const config = contentOf("reload");
  const number = (key) => Number(new RegExp(`^  ${key} (\\d+)$`, "m").exec(config)[1]);
  return { restarting: contentOf("restart"), config, number };
}

test("adverts go to the other control-plane nodes alone", () => {
  expect(render(3, 1).config).toContain("unicast_peer {\n    192.0.2.11\n    192.0.2.13\n  }");
  expect(render(1).config).not.toContain("unicast");
});

test("a new control-plane node reloads keepalived, and a new address restarts it", () => {
  expect(render(5).restarting).toBe(render(3).restarting);
  expect(render(3, 0, "192.0.2.101").restarting).not.toBe(render(3).restarting);
});

test("each address of a /24 has a valid router ID of its own", () => {
  const spec = specWith(1);
  const ids = Array.from({ length: 254 }, (_, index) => {
    const { files } = renderFloatingAddress(spec, spec.nodes[0], `192.0.2.${index + 1}`);
    return Number(/virtual_router_id (\d+)/.exec(files[1].content)[1]);
  });
  expect(new Set(ids.filter((id) => id >= 1 && id <= 255)).size).toBe(254);
});

test("priorities are far apart, and below the owner's 255", () => {
  const priorities = [0, 1, 2, 3, 4].map((index) => render(5, index).number("priority"));
  expect(priorities).toEqual([250, 200, 150, 100, 50]);
});

test("newcomers start only once every running keepalived knows them", () => {
  const spec = specWith(5);
  const holding = (host) => ({
    ...host,
    units: new Map(host.units).set("floating-address", unitFacts()),
  });
  const facts = surveyOf(spec, spec, { "*": holding }, { "cp-1": wiped, "cp-5": wiped });
  const order = orderUnits(inputsOf(spec, facts));
  expect(order.get("cp-3/floating-address")).toEqual(["cp-2/floating-address"]);
  expect(order.get("cp-1/floating-address")).toEqual(["cp-4/floating-address"]);
  expect(order.get("cp-5/floating-address")).toEqual(["cp-4/floating-address"]);
  expect(order.has("worker-1/floating-address")).toBe(false);
  expect(foundationUnits(spec)).toContain("cp-5/floating-address");
});

test("kubeconfigs name api.endpoint, or else the floating address", () => {
  const urlOf = (api) => lastingApiUrl(specOf({ api }));
  expect(urlOf({ floatingAddress })).toBe("https://192.0.2.100:6443");
  expect(urlOf({ floatingAddress, endpoint: "k8s.example.com" })).toBe(
    "https://k8s.example.com:6443",
  );
  expect(urlOf({})).toBeUndefined();
});
