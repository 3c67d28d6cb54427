import { describe } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

function pull(host: FakeHost, image: string) {
  host.fake("crictl", '[ "$1" = pull ] && echo "$* as ${CRICTL_AUTH:-nobody}" >>"$ROOT/calls"');
  host.linkScripts();
  return host.call("host/images.sh", `REGISTRY_LOGINS=logins.json; pull_image ${image}`);
}

describe.concurrent("images.sh", () => {
  test("gives a login to its own registry, and not as an argument", async ({ host, expect }) => {
    host.write("logins.json", JSON.stringify({ auths: { "a.example:5000": { auth: "dTpw" } } }));
    expect(await pull(host, "a.example:5000/pause:1")).toEqual({ status: 0, output: "" });
    await pull(host, "a.example/pause:1");
    expect(host.lines("calls")).toEqual([
      "pull a.example:5000/pause:1 as dTpw",
      "pull a.example/pause:1 as nobody",
    ]);
  });

  test("pulls where there are no logins", async ({ host, expect }) => {
    await pull(host, "a.example/pause:1");
    expect(host.lines("calls")).toEqual(["pull a.example/pause:1 as nobody"]);
  });
});
