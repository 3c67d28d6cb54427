// For any cluster and edit that is accepted, no schedule that the order allows may do harm.
// Whatever does not wait for a Unit may run before it, beside it or after it.
import { describe, expect, test } from "vitest";
import { orderUnits } from "../../../components/engine/rollout/order.ts";
import { checkFeatures, foundationUnits, inputsOf } from "../../fixtures/engine.ts";
import { withOtherMtu } from "../../fixtures/facts.ts";
import { predecessorsIn } from "../../fixtures/order.ts";
import {
  controllers,
  describeEdit,
  type Edit,
  hasData,
  isUp,
  type Machine,
  randomEdits,
  votersAmong,
} from "../../fixtures/random-edits.ts";

// With only blank hosts in sight, the founders that the state remembers decide.
const edits = randomEdits(1, 1300).filter(({ facts }) =>
  [...facts.values()].some(({ claim }) => claim),
);
const runs = edits.filter(({ spec, facts }) => checkFeatures(spec, facts).length === 0).map(runOf);
type Run = ReturnType<typeof runOf>;

function runOf(edit: Edit, index: number) {
  const changesMtu = index % 2 === 0;
  const inputs = inputsOf(edit.spec, changesMtu ? withOtherMtu(edit.facts) : edit.facts);
  const hasUnits = ({ name }) => edit.facts.get(name)?.units.has("scripts") ?? false;
  const order = new Map(
    orderUnits({ ...inputs, changesRelease: (node) => index % 3 === 0 && hasUnits(node) }),
  );
  // The stack holds back what needs the API.
  const foundation = foundationUnits(edit.spec);
  for (const [id, before] of order) {
    if (!foundation.includes(id) && !id.endsWith("/scripts"))
      order.set(id, [...foundation, ...before]);
  }
  const earlier = predecessorsIn(order);
  const waits = (later: string, first: string) => earlier(later).has(first);
  return { ...edit, changesMtu, order, waits };
}

const isChanged = ({ fate, state }: Machine) => fate === "stays" && state !== "away";

/** Expects that `offences` finds nothing in any run, and shows the simplest in which it does. */
function expectNone(offences: (run: Run) => string[]) {
  const failures = runs
    .map((run) => [run, offences(run)] as const)
    .filter(([, found]) => found.length > 0)
    .map(([run, [first]]) => `${first}, given ${describeEdit(run)}`)
    .sort((a, b) => a.length - b.length);
  expect(failures.length, failures[0]).toBe(0);
}

test("the samples have enough of everything", () => {
  const some = (isIt: (machine: Machine, run: Run) => boolean) =>
    runs.filter((run) => run.machines.some((machine) => isIt(machine, run))).length;
  const members = (isIt) => some((machine) => machine.role === "control-plane" && isIt(machine));
  expect(runs.length).toBeGreaterThan(300);
  expect(edits.length - runs.length).toBeGreaterThan(300);
  const counts = {
    upgrades: some(({ minors }, { wanted }) => minors["kube-apiserver"] < wanted),
    reverts: some(({ minors }, { wanted }) => minors["kube-apiserver"] > wanted),
    joins: members(({ state }) => state === "new"),
    rejoins: members(({ state }) => state === "wiped"),
    removals: members(({ state, fate }) => state === "living" && fate === "removed"),
    losses: members(({ fate }) => fate === "lost"),
    illMembers: members(({ down }) => down.includes("etcd")),
    absentWorkers: some(({ state }) => state === "away"),
    pins: some(({ pin }, { wanted }) => pin < wanted),
    reboots: runs.filter(({ spec }) => spec.maintenance.rebootedAt).length,
  };
  expect(Object.entries(counts).filter(([, count]) => count < 20)).toEqual([]);
});

test("no Unit waits for itself", () => {
  expectNone(({ order, waits }) => [...order.keys()].filter((id) => waits(id, id)));
});

test("on a blank host, nothing comes before the runtime and kubelet that it needs", () => {
  expectNone(({ machines, order, waits }) =>
    machines
      .filter((machine) => isChanged(machine) && !hasData(machine))
      .flatMap(({ name }) =>
        ["etcd", "balancer", "kube-apiserver", ...controllers]
          .map((pod) => `${name}/${pod}`)
          .filter(
            (id) =>
              order.has(id) && !(waits(id, `${name}/kubelet`) && waits(id, `${name}/runtime`)),
          ),
      ),
  );
});

describe("the skew policy holds", () => {
  /** How many minor versions each program may be behind an API server. Only those may be ahead. */
  const lags = {
    "kube-apiserver": [-1, 1],
    "kube-controller-manager": [0, 1],
    "kube-scheduler": [0, 1],
    kubelet: [0, 3],
  };

  /** The versions that a program has in the run. One that is down counts: it may start any time. */
  function phasesOf({ machines, order, wanted }: Run, program: string) {
    return machines.flatMap((machine) => {
      const id = `${machine.name}/${program}`;
      const changes = isChanged(machine) && order.has(id);
      return [
        { machine, id, minor: machine.minors[program], until: changes && id },
        { machine, id, minor: changes ? (machine.pin ?? wanted) : undefined, from: id },
      ].filter(({ minor }) => minor !== undefined);
    });
  }

  function breaches(run: Run, concerns: (client: Machine, server: Machine) => boolean) {
    const endsBefore = (a, b) => a.until && b.from && run.waits(b.from, a.until);
    const servers = phasesOf(run, "kube-apiserver");
    return Object.entries(lags).flatMap(([program, [least, most]]) =>
      phasesOf(run, program).flatMap((client) =>
        servers
          .filter(({ minor }) => minor - client.minor < least || minor - client.minor > most)
          .filter((server) => server.id !== client.id && concerns(client.machine, server.machine))
          .filter((server) => !endsBefore(client, server) && !endsBefore(server, client))
          .map(({ id, minor }) => `${client.id} 1.${client.minor} meets ${id} 1.${minor}`),
      ),
    );
  }

  test.each<[string, (client: Machine, server: Machine) => boolean]>([
    [
      "among the hosts that the run changes",
      (client, server) => isChanged(client) && isChanged(server),
    ],
    [
      "for workers that are away or leave",
      (client, server) => !isChanged(client) && client.role === "worker" && isChanged(server),
    ],
    [
      "for control-plane nodes that leave",
      (...both) => both.some(({ role, fate }) => role === "control-plane" && fate !== "stays"),
    ],
  ])("%s", (_, concerns) => {
    expectNone((run) => breaches(run, concerns));
  });
});

/** The spans in which the run may stop something on a host: one of `units`, or all in a reboot. */
function outagesOf({ machines, order, waits }: Run, role: string, units: string[]) {
  const spans = machines
    .filter((machine) => machine.role === role && isChanged(machine) && hasData(machine))
    .flatMap((machine) =>
      [
        ...units.filter((unit) => isUp(machine, unit)).map((unit) => [unit, unit]),
        ["reboot", "resume"],
      ]
        .map((span) => span.map((unit) => `${machine.name}/${unit}`))
        .filter(([first]) => order.has(first))
        .map(([first, last]) => ({ machine, first, last })),
    );
  return spans.map((span) => {
    const beside = spans.filter(
      ({ first, last }) => !waits(span.first, last) && !waits(first, span.last),
    );
    return { ...span, stopped: [...new Set(beside.map(({ machine }) => machine))] };
  });
}

describe("etcd keeps its quorum", () => {
  const subsets = <T>(items: T[]) =>
    items.reduce<T[][]>((all, item) => all.flatMap((some) => [some, [...some, item]]), [[]]);

  /**
   * The voters once the etcd Units of `done` have run. Joiners are learners until then. A joiner, a
   * healthy member or a reboot first removes the dead that leave; the living leave after the last Unit.
   */
  function etcdAfter({ machines }: Run, done: Machine[], next: string) {
    const isCleared =
      next.endsWith("/reboot") ||
      done.some((machine) => !hasData(machine) || isUp(machine, "etcd"));
    const isHealthy = (machine: Machine) => done.includes(machine) || isUp(machine, "etcd");
    const voters = [...new Set([...votersAmong(machines), ...done])].filter(
      (voter) => voter.fate === "stays" || isHealthy(voter) || !isCleared,
    );
    return { voters, healthy: voters.filter(isHealthy) };
  }

  /** Pods outlive a restart of containerd or the kubelet, so those stop no member. */
  function losses(run: Run) {
    const members = run.machines.filter((each) => each.role === "control-plane" && isChanged(each));
    return outagesOf(run, "control-plane", ["etcd"]).flatMap(({ first, last, stopped }) => {
      const unit = ({ name }: Machine) => `${name}/etcd`;
      const done = members.filter((each) => unit(each) === first || run.waits(first, unit(each)));
      const open = members.filter((each) => !done.includes(each) && !run.waits(unit(each), last));
      return subsets(open).flatMap((also) => {
        const { voters, healthy } = etcdAfter(run, [...done, ...also], first);
        const left = healthy.filter((member) => !stopped.includes(member));
        // One member has no choice, and with two the host's gate refuses.
        const isLost =
          voters.length > 2 &&
          healthy.length > voters.length / 2 &&
          left.length <= voters.length / 2;
        return isLost ? [`${first} leaves ${left.length} of ${voters.length}`] : [];
      });
    });
  }

  test("through restarts of members, and reboots", () => {
    expectNone(losses);
  });

  test("or can regain it from members that have their data, one of which stays", () => {
    expectNone(({ machines }) => {
      const voters = votersAmong(machines);
      const usable = voters.filter(
        (voter) => isUp(voter, "etcd") || (hasData(voter) && isChanged(voter)),
      );
      const isEnough = usable.length > voters.length / 2 && usable.some(isChanged);
      return isEnough ? [] : [`${usable.length} of ${voters.length} members can vote`];
    });
  });
});

test("no more workers are out at once than rollout.maxUnavailable allows", () => {
  expectNone((run) => {
    const { maxUnavailable } = run.spec.rollout;
    const workers = run.machines.filter(({ role, fate }) => role === "worker" && fate === "stays");
    const share = (workers.length * parseInt(String(maxUnavailable))) / 100;
    const limit = typeof maxUnavailable === "number" ? maxUnavailable : Math.max(1, share);
    const units = ["runtime", "kubelet", "balancer", ...(run.changesMtu ? ["pod-network"] : [])];
    return outagesOf(run, "worker", units)
      .filter(({ stopped }) => stopped.length > limit)
      .map(({ first, stopped }) => `${first} makes ${stopped.length} workers out`);
  });
});
