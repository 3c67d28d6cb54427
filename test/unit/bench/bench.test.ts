import { expect, test } from "vitest";
import { creationChart } from "../../bench/chart.ts";
import { report, timelineText } from "../../bench/report.ts";
import { median, spreadOf, typicalRun } from "../../bench/statistics.ts";

const runsOf = (...times) =>
  times.map((seconds) => ({ seconds, spans: [{ name: "etcd", from: 0, to: seconds / 2 }] }));

test("a median sorts by value, and takes the mean of two in the middle", () => {
  expect(median([100, 9, 20])).toBe(20);
  expect(median([100, 9, 20, 10])).toBe(15);
  expect(typicalRun(runsOf(100, 9, 20)).seconds).toBe(20);
});

test("a spread has a range only where there are several runs", () => {
  expect(spreadOf(runsOf(100.4, 9.04, 20))).toBe("20 s (9.0 to 100)");
  expect(spreadOf(runsOf(2.44))).toBe("2.4 s");
});

test.each([
  [[30, 50, 900], "| 0.50 | 0.5, met |"],
  [[30, 51, 52], "| 0.51 | 0.5, missed |"],
])("the times %j are judged by their median", (times, verdict) => {
  const runs = { "Keelson create": runsOf(...times), "kubeadm create": runsOf(90, 100, 200) };
  expect(report(runs)).toContain(verdict);
});

test("work without its yardstick gets no ratio", () => {
  expect(report({ "Keelson create": runsOf(50) })).not.toContain("Ratio");
});

test("failed requests are counted for each run", () => {
  const [run] = runsOf(50);
  const upgrades = [[], ["reset", "refused"]].map((failures) => ({
    ...run,
    failures,
    requests: 9,
  }));
  expect(report({ "kubeadm upgrade": upgrades })).toContain("| kubeadm upgrade | 0 of 9, 2 of 9 |");
});

test("a profile gives to the rest what no program has used", () => {
  const programs = { containerd: 1, kubelets: 2, etcd: 3, "API servers": 4, "Other pods": 5 };
  const run = { ...runsOf(50)[0], programs, pulumiSeconds: 6, processorSeconds: 100 };
  expect(report({ preview: [run] })).toContain(
    "| preview | 1.0 | 2.0 | 3.0 | 4.0 | 5.0 | 6.0 | 79.0 | 100.0 |",
  );
});

test("bars are drawn to scale", () => {
  expect(timelineText(runsOf(50)[0])).toMatch(/^etcd +#{30} +0\.0 to 25\.0 s$/);
  const chart = creationChart({ "Keelson create": runsOf(50), "kubeadm create": runsOf(100) });
  const widths = [...chart.matchAll(/<rect x="\d+" y="\d+" width="(\d+)"/g)].map(([, w]) => +w);
  expect(widths).toEqual([285, 143, 570, 285]);
});
