import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe } from "vitest";
import { downloadSettings } from "../../../../components/engine/unit/file-set.ts";
import { type FakeHost, test as base } from "../../../fixtures/hosts/fake-host.ts";

interface Mirror {
  readonly origin: string;
  readonly files: Record<string, string | Buffer>;
  /** Files whose connection closes before their last byte. */
  readonly cutOff: Set<string>;
  readonly requests: string[];
  /** Downloads `tool` from this file, with the checksums in the file `sums`. */
  readonly download: (file: string, command?: string) => ReturnType<FakeHost["call"]>;
}

const test = base.extend<{ mirror: Mirror }>({
  mirror: async ({ host }, use) => {
    const files: Mirror["files"] = {};
    const cutOff = new Set<string>();
    const requests: string[] = [];
    const server = createServer(({ url = "" }, response) => {
      const name = url.slice(1);
      const body = files[name];
      requests.push(name);
      if (body === undefined) return void response.writeHead(404).end();
      response.writeHead(200, { "content-length": body.length, connection: "close" });
      response.end(cutOff.has(name) ? body.slice(0, -1) : body);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const download = (file: string, command = "download tool") => {
      const urls = { url: `${origin}/${file}`, checksumUrl: `${origin}/sums` };
      return host.call("host/download.sh", command, downloadSettings("tool", urls));
    };
    await use({ origin, files, cutOff, requests, download });
    server.close();
  },
});

const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");
const sum = sha256("program");
const other = sha256("other");
const installed = "keelson/downloads/tool";

function bundle(host: FakeHost, url: string, content: string) {
  host.write("keelson/bundle/list", `file ${url} ${sum}\n`);
  host.write(`keelson/bundle/blobs/${sum}`, content);
}

describe.concurrent("a download", () => {
  test.for([
    ["a bare digest", sum],
    ["a digest and a name", `${sum}  tool.bin\n`],
    ["a list", `${other}  tool.bin.asc\n${other}  my-tool.bin\n${sum}  tool.bin\n`],
    ["binary mode and CRLF", `${sum} *tool.bin\r\n`],
    ["a name in a folder", `${sum}  ./release/tool.bin\n`],
    ["a signed list", `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n${sum}  tool.bin\n`],
  ] as const)("is checked against %s", async ([, sums], { host, mirror, expect }) => {
    Object.assign(mirror.files, { "tool.bin": "program", sums });
    expect(await mirror.download("tool.bin")).toEqual({ status: 0, output: "" });
    expect(host.read(`${installed}/tool`)).toBe("program");
  });

  test.for([
    { fault: "a wrong checksum", sums: other, says: `but ${other} is published` },
    { fault: "no checksum", sums: `${sum}  another\n`, says: "but none is published" },
    { fault: "a cut connection", sums: sum, isCut: true, says: "Could not download" },
    { fault: "a missing file", sums: sum, file: "absent", says: "Could not download" },
  ])("is not installed after $fault", async (row, { host, mirror, expect }) => {
    host.write(`${installed}/tool`, "earlier");
    Object.assign(mirror.files, { tool: "program", sums: row.sums });
    if (row.isCut) mirror.cutOff.add("tool");
    const { status, output } = await mirror.download(row.file ?? "tool", "download_all tool; :");
    expect(status).toBe(1);
    expect(output).toContain(row.says);
    expect(host.read(`${installed}/tool`)).toBe("earlier");
  });

  test("comes from the bundle, if that has it", async ({ host, mirror, expect }) => {
    bundle(host, `${mirror.origin}/tool.amd64`, "program");
    host.fake("uname", "echo x86_64");
    expect(await mirror.download("tool.{arch}")).toEqual({ status: 0, output: "" });
    expect(host.read(`${installed}/tool`)).toBe("program");
    expect(mirror.requests).toEqual([]);
  });

  test.for(["progra", "prograM"])(
    "is not installed from a bundle that holds %s",
    async (content, { host, mirror, expect }) => {
      bundle(host, `${mirror.origin}/tool`, content);
      const { status, output } = await mirror.download("tool");
      expect(status).toBe(1);
      expect(output).toMatch(/is damaged, and was not installed.*run keelson bundle/s);
      expect(host.has(installed)).toBe(false);

      Object.assign(mirror.files, { tool: "program", sums: sum });
      expect((await mirror.download("tool")).status).toBe(0);
      expect(host.read(`${installed}/tool`)).toBe("program");
    },
  );

  test("names keelson bundle when it is nowhere", async ({ host, mirror, expect }) => {
    expect((await mirror.download("tool")).output).toContain("run keelson bundle first");
    bundle(host, `${mirror.origin}/tool.old`, "program");
    expect((await mirror.download("tool")).output).toContain("bundle has no sound copy either");
  });

  test("is repeated only when its URL changes", async ({ mirror, expect }) => {
    Object.assign(mirror.files, { v1: "program", v2: "program", sums: sum });
    for (const file of ["v1", "v1", "v2"]) await mirror.download(file);
    expect(mirror.requests).toEqual(["sums", "v1", "sums", "v2"]);
  });

  test("happens once when two want it at the same time", async ({ host, mirror, expect }) => {
    Object.assign(mirror.files, { tool: "program", sums: sum });
    const results = await Promise.all([mirror.download("tool"), mirror.download("tool")]);
    expect(results.map(({ status }) => status)).toEqual([0, 0]);
    expect(mirror.requests).toEqual(["sums", "tool"]);
    expect(host.read(`${installed}/tool`)).toBe("program");
  });

  test.for([
    ["x86_64", "amd64"],
    ["aarch64", "arm64"],
  ])("on %s is the one for %s", async ([machine, arch], { host, mirror, expect }) => {
    host.fake("uname", `echo ${machine}`);
    Object.assign(mirror.files, { [`tool.${arch}`]: "program", sums: `${sum}  tool.${arch}\n` });
    expect((await mirror.download("tool.{arch}")).status).toBe(0);
  });

  test("is refused on another architecture", async ({ host, mirror, expect }) => {
    host.fake("uname", "echo riscv64");
    const { status, output } = await mirror.download("tool.{arch}");
    expect(status).toBe(1);
    expect(output).toContain("this host is riscv64");
    expect(mirror.requests).toEqual([]);
  });

  test.for([
    { project: "crictl", top: "crictl", programs: ["crictl"], others: [] },
    { project: "containerd", top: "bin", programs: ["bin/containerd", "bin/ctr"], others: [] },
    { project: "CNI", top: ".", programs: ["bridge", "portmap"], others: ["LICENSE"] },
    {
      project: "etcd",
      top: "etcd-v3",
      programs: ["etcd-v3/etcd", "etcd-v3/etcdctl"],
      others: ["README.md", "Documentation/README.md", "Documentation/dev-guide/rpc.json"].map(
        (name) => `etcd-v3/${name}`,
      ),
    },
  ])("unpacks $project's layout", async ({ top, programs, others }, { host, mirror, expect }) => {
    for (const name of [...programs, ...others]) host.write(`release/${name}`, name);
    const tarball = execFileSync("tar", ["-czf", "-", "-C", host.path("release"), top]);
    Object.assign(mirror.files, { "tool.tar.gz": tarball, sums: sha256(tarball) });
    expect(await mirror.download("tool.tar.gz")).toEqual({ status: 0, output: "" });
    for (const name of programs) {
      expect(host.read(`${installed}/${name.split("/").at(-1)}`)).toBe(name);
    }
  });
});
