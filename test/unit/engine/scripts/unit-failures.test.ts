import { generateKeyPairSync } from "node:crypto";
import { describe } from "vitest";
import { claim } from "../../../fixtures/hosts/fake-host.ts";
import { test } from "../../../fixtures/hosts/fake-unit.ts";

describe.concurrent("a bad change", () => {
  test("goes back to the last good files and says why", async ({ host, unit, expect }) => {
    await unit.establish("one", { path: "etc/dropped", content: "kept" });
    host.write("log", "starting\nunknown flag: --bad\n");
    const { status, output } = await unit.apply("bad", { path: "etc/added", content: "new" });

    expect(status).toBe(1);
    expect(output.split("\n")).toEqual([
      "app on node-1 did not become healthy. Its last log lines:",
      "starting",
      "unknown flag: --bad",
      "Its last good files are back, and it is running with them.",
      "",
    ]);
    expect(host.read("process")).toBe("one\n");
    expect(host.read("etc/dropped")).toBe("kept\n");
    expect(host.has("etc/added")).toBe(false);
    expect(host.has("keelson/units/app/swapping")).toBe(false);
  });

  test("says so when the last good files fail too", async ({ host, unit, expect }) => {
    await unit.establish("one");
    host.write("always-crashes");
    const { status, output } = await unit.apply("two");
    expect(status).toBe(1);
    expect(output).toContain("NOT healthy with those either");
    expect(host.read("etc/app.conf")).toBe("one\n");
  });

  test("stays in place when it is the first, until the next", async ({ host, unit, expect }) => {
    const { status, output } = await unit.apply("bad", { path: "etc/added", content: "new" });
    expect(status).toBe(1);
    expect(output).toContain("It has never been healthy here");
    expect(host.has("etc/added")).toBe(true);

    expect((await unit.apply("one")).status).toBe(0);
    expect(host.has("etc/added")).toBe(false);
  });

  test("prints no private key from the logs", async ({ host, unit, expect }) => {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const pem = privateKey.export({ type: "sec1", format: "pem" }).toString();
    host.write("log", `before\n${pem}between\ncannot parse ${JSON.stringify(pem)}\nafter\n`);
    const { output } = await unit.apply("bad");
    expect(output).toContain("before\n(a private key)\nbetween\n(a private key)\nafter\n");
    for (const line of pem.trim().split("\n")) expect(output).not.toContain(line);
  });

  test("prints no key that begins before the last lines, or is in base64", async ({
    host,
    unit,
    expect,
  }) => {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const pem = privateKey.export({ type: "pkcs8", format: "pem" }).toString();
    host.write("log", `${pem}data: ${Buffer.from(pem).toString("base64")}\n`);
    const { output } = await unit.apply("bad");
    expect(output).toContain("lines:\n(a private key)\ndata: (PEM in base64)\n");
  });
});

describe.concurrent("nothing changes", () => {
  test.for([
    { when: "the gate refuses", mark: "gate-refuses", says: "the cluster cannot spare it now" },
    { when: "preparing fails", mark: "prepare-fails", says: "it could not be prepared" },
    { when: "the files are cut off", cut: -5, says: "The files arrived incomplete" },
    { when: "the claim is another's", words: ["cluster-2/node-1", "app"], says: "is not node" },
    { when: "credentials are missing", words: [claim, "app", "abc"], says: "not on the host" },
  ])("when $when", async ({ mark, cut, words, says }, { host, unit, expect }) => {
    await unit.establish("one");
    const digest = host.read("keelson/units/app/good/digest");
    if (mark) host.write(mark);
    const { status, output } = await unit.start(unit.bundle("two").slice(0, cut), words).outcome;

    expect(status).toBe(1);
    expect(output).toContain(says);
    expect(host.read("etc/app.conf")).toBe("one\n");
    expect(host.lines("calls")).not.toContain("restart");
    expect(host.read("keelson/units/app/good/digest")).toBe(digest);
  });
});
