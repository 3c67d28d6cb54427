import { describe } from "vitest";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

describe.concurrent("a Unit that vacates its node", () => {
  test.for([
    {
      when: "all goes well",
      calls: "drain_if_needed gate restart is_ready_for_pods uncordon_if_drained",
      runs: "two",
    },
    { when: "nothing restarts", config: "one", calls: "uncordon_if_drained", runs: "one" },
    {
      when: "the drain fails",
      mark: "drain-fails",
      calls: "drain_if_needed uncordon_if_drained",
      says: "be drained",
    },
    {
      when: "the gate refuses",
      mark: "gate-refuses",
      calls: "drain_if_needed gate uncordon_if_drained",
      says: "spare",
    },
    {
      when: "the node does not come back",
      config: "unready",
      calls:
        "drain_if_needed gate restart is_ready_for_pods restart is_ready_for_pods uncordon_if_drained",
      says: "Its last good files are back, and it is running",
    },
  ])("reopens it when $when", async (row, { host, unit, expect }) => {
    await unit.establish("one");
    host.hurry();
    host.write("vacates");
    host.write("log");
    if (row.mark) host.write(row.mark);
    const { status, output } = await unit.apply(row.config ?? "two");

    expect(status).toBe(row.says ? 1 : 0);
    expect(output).toContain(row.says ?? "");
    const calls = host.lines("calls").filter((call, index, all) => call !== all[index - 1]);
    expect(calls.join(" ")).toBe(row.calls);
    expect(host.lines("process")).toEqual([row.runs ?? "one"]);
  });

  test("stops the run when the cordon stays", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("vacates");
    host.write("reopen-fails");
    const { status, output } = await unit.apply("two");
    expect(output).toContain("node-1 is still cordoned");
    expect(status).toBe(1);
  });
});
