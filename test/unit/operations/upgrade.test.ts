import { describe, expect, test } from "vitest";
import { checkUpgrade } from "../../../components/operations/upgrade/check.ts";
import {
  ailing,
  away,
  running,
  surveyOf,
  wiped,
  reportingSettingsOnly,
} from "../../fixtures/facts.ts";
import { editNode, losing, nodeMap, specOf } from "../../fixtures/specs.ts";

/** The refusals of `edit` on a cluster that was built from `built`, after its hosts' `changes`. */
function refusals(built: object, edit: object, changes = {}) {
  const spec = specOf({ ...built, ...edit });
  const facts = surveyOf(specOf(built), spec, changes);
  return [...checkUpgrade(spec, facts)].map(({ path, message }) => `${path}: ${message}`);
}
const on = (kubernetesVersion: string) => ({ kubernetesVersion });
const pinned = (version: string) => editNode("worker-1", on(version));

describe("Kubernetes", () => {
  test.each([
    ["1.34.3", "1.34.2"],
    ["1.34.3", "1.35.0"],
    ["1.34.3", "1.35.0-alpha.1"],
    ["1.35.0-alpha.9", "1.35.0-alpha.10"],
    ["1.35.0-beta.2", "1.35.0-rc.0"],
    ["1.35.0-rc.1", "1.35.0"],
  ])("goes from %s to %s", (from, to) => {
    expect(refusals(on(from), on(to))).toEqual([]);
  });

  test.each(["1.35.0", "1.35.0-alpha.1", "1.37.0"])("does not skip from 1.33 to %s", (to) => {
    expect(refusals(on("1.33.5"), on(to))[0]).toBe(
      `kubernetesVersion: kube-apiserver on cp-1 runs 1.33.5, and ${to} would skip a minor version. Upgrade to 1.34 first.`,
    );
  });

  test.each(["1.35.2", "1.35.0-alpha.1"])("does not go back a minor version from %s", (from) => {
    expect(refusals(on(from), on("1.34.3"))).toEqual([
      `kubernetesVersion: the cluster runs ${from}, and cannot go back to 1.34. Stay on 1.35.`,
    ]);
  });

  test.each([
    ["1.35.0-alpha.10", "1.35.0-alpha.9"],
    ["1.35.0-rc.0", "1.35.0-beta.2"],
    ["1.35.0", "1.35.0-rc.1"],
  ])("does not go back from %s to the pre-release %s", (from, to) => {
    expect(refusals(on(from), on(to))).toEqual([
      `kubernetesVersion: the cluster runs ${from}, and the earlier pre-release ${to} may not read its data. Choose a release, or a later pre-release.`,
    ]);
  });

  test("does not upgrade while a control-plane kubelet is down, but takes a patch", () => {
    const changes = { "cp-2": ailing("kubelet"), "worker-1": ailing("kubelet") };
    expect(refusals({}, on("1.35.0"), changes)).toEqual([
      "kubernetesVersion: the kubelet on cp-2 is down, and one of 1.35 may not start before every API server has that version. Set the earlier version, let pulumi up repair it, and upgrade then.",
    ]);
    expect(refusals({}, on("1.34.4"), changes)).toEqual([]);
  });
});

describe("an upgrade that one API server has taken", () => {
  const changes = { "cp-1": running({ "kube-apiserver": "1.35.0" }) };

  test.each(["1.35.0", "1.35.1", "1.34.3"])("may go on, or back, to %s", (to) => {
    expect(refusals({}, on(to), changes)).toEqual([]);
  });

  test("is not overtaken by the next", () => {
    expect(refusals({}, on("1.36.0"), changes)[0]).toBe(
      "kubernetesVersion: kube-apiserver on cp-2 runs 1.34.3, and 1.36.0 would skip a minor version. Upgrade to 1.35 first.",
    );
  });
});

describe("an upgrade that every API server has taken", () => {
  const changes = { "*": running({ "kube-apiserver": "1.35.0" }) };

  test("goes on, and not back", () => {
    expect(refusals({}, on("1.35.0"), changes)).toEqual([]);
    expect(refusals({}, {}, changes)).toEqual([
      "kubernetesVersion: the cluster runs 1.35.0, and cannot go back to 1.34. Stay on 1.35.",
    ]);
  });

  test.each(["kube-controller-manager", "kube-scheduler"])(
    "must reach each %s first",
    (program) => {
      expect(
        refusals(on("1.35.0"), on("1.36.0"), { "cp-3": running({ [program]: "1.34.3" }) }),
      ).toEqual([
        `kubernetesVersion: ${program} on cp-3 still runs 1.34.3, and may be only one minor version behind the API servers. Finish the earlier upgrade first.`,
      ]);
    },
  );
});

describe("a kubelet", () => {
  const built = { ...on("1.35.0"), ...pinned("1.32.9") };

  test("may fall three minor versions behind", () => {
    expect(refusals(pinned("1.32.9"), on("1.35.0"))).toEqual([]);
  });

  test.each([
    ["its pin is lifted in the same edit", nodeMap(3, 1), {}],
    ["its host is away", nodeMap(3, 1), { "worker-1": away }],
    ["its node leaves in the same edit", nodeMap(3, 0), {}],
  ])("may not fall four behind, even if %s", (_, nodes, changes) => {
    expect(refusals(built, { ...on("1.36.0"), nodes }, changes)).toEqual([
      "kubernetesVersion: the kubelet on worker-1 runs 1.32.9, and may be only 3 minor versions behind the API servers. Upgrade or remove that node first.",
    ]);
  });

  test("that is away is not left four behind because no API server could name its version", () => {
    const silent = (host) => ({ ...ailing("kube-apiserver")(host), kubelets: new Map() });
    const edit = { ...on("1.36.0"), nodes: nodeMap(3, 1) };
    expect(refusals(built, edit, { "*": silent, "worker-1": away })).not.toEqual([]);
  });

  test("holds nothing up once its node is lost", () => {
    expect(refusals(built, { ...on("1.36.0"), nodes: losing(built.nodes, "worker-1") })).toEqual(
      [],
    );
  });

  test("may be pinned to an earlier minor version only on a blank host", () => {
    expect(refusals({}, pinned("1.33.5"))).toEqual([
      "nodes.worker-1.kubernetesVersion: its kubelet runs 1.34.3, and cannot go back to 1.33. Stay on 1.34, or remove the node and add it anew.",
    ]);
    expect(refusals({}, pinned("1.33.5"), { "worker-1": wiped })).toEqual([]);
    expect(refusals({}, pinned("1.34.1"))).toEqual([]);
  });

  test("that was upgraded by hand is drift, not a downgrade", () => {
    expect(refusals({}, {}, { "worker-1": running({ kubelet: "1.35.0" }) })).toEqual([]);
  });
});

const etcd = (version: string) => ({ versions: { etcd: version } });

describe("etcd", () => {
  test.each([
    ["3.6.5", "3.6.13"],
    ["3.6.13", "3.6.5"],
    ["3.6.11", "3.7.0"],
    ["3.6.13", "3.7.0-rc.0"],
  ])("goes from %s to %s", (from, to) => {
    expect(refusals(etcd(from), etcd(to))).toEqual([]);
  });

  test.each([
    [
      "3.6.13",
      "3.8.0",
      "etcd on cp-1 runs 3.6.13, and 3.8.0 would skip a minor version. Upgrade to 3.7 first.",
    ],
    ["3.7.0", "3.6.13", "the cluster runs 3.7.0, and cannot go back to 3.6. Stay on 3.7."],
  ])("does not go from %s to %s", (from, to, message) => {
    expect(refusals(etcd(from), etcd(to))).toEqual([`versions.etcd: ${message}`]);
  });

  test("reaches 3.7 only from a late patch version on every member", () => {
    expect(refusals({}, etcd("3.7.0"), { "cp-2": running({ etcd: "3.6.10" }) })).toEqual([
      "versions.etcd: etcd on cp-2 runs 3.6.10, and 3.7 needs every member on 3.6.11 or later. Upgrade to such a patch version first.",
    ]);
  });

  test("begins a minor upgrade only when healthy, but finishes or reverts one anyway", () => {
    const ill = { "cp-2": ailing("etcd") };
    expect(refusals(etcd("3.6.13"), etcd("3.7.0"), ill)).toEqual([
      "versions.etcd: etcd on cp-2 is not healthy, and only a healthy cluster may change its minor version. Set 3.6.13, let pulumi up repair it, and upgrade then.",
    ]);
    const begun = { ...ill, "cp-1": running({ etcd: "3.7.0" }) };
    expect(refusals({}, etcd("3.7.0"), begun)).toEqual([]);
    expect(refusals({}, {}, begun)).toEqual([]);
  });
});

describe.each([
  ["kubernetesVersion", "kube-apiserver", on, "1.34.3", "1.34.4"],
  ["versions.etcd", "etcd", etcd, "3.6.12", "3.6.13"],
])("%s", (path, program, stack, from, to) => {
  test.each([
    [
      nodeMap(5, 1),
      "while a control-plane node joins. Do one in this pulumi up, and the other in the next.",
    ],
    [
      losing(nodeMap(3, 1), "cp-3"),
      "with two control-plane nodes, since etcd can spare neither. Add a third first.",
    ],
  ])("does not begin to change, but may finish, with the nodes of case %#", (nodes, ending) => {
    const edit = { ...stack(to), nodes };
    expect(refusals(stack(from), edit)).toEqual([`${path}: cannot change from ${from} ${ending}`]);
    expect(refusals(stack(from), edit, { "cp-1": running({ [program]: to }) })).toEqual([]);
  });
});

test("hosts that report no running versions are judged by their settings", () => {
  const changes = { "*": reportingSettingsOnly };
  expect(refusals({}, { ...on("1.35.0"), ...etcd("3.7.0") }, changes)).toEqual([]);
  expect(refusals(etcd("3.7.0"), { ...on("1.33.5"), ...etcd("3.6.13") }, changes)).toEqual([
    "kubernetesVersion: the cluster runs 1.34.3, and cannot go back to 1.33. Stay on 1.34.",
    "versions.etcd: the cluster runs 3.7.0, and cannot go back to 3.6. Stay on 3.7.",
  ]);
});
