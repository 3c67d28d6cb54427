import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as base } from "vitest";
import { renderVariables } from "../../../components/engine/unit/file-set.ts";
import { scriptFolders, scriptPath } from "../../fixtures/scripts.ts";

export const claim = "cluster-1/node-1";

const systemPath = /\/(etc|opt|run|usr\/local|var)\//g;
// `timeout` is how scripts try a port.
const systemCommands = "crictl curl ip kubectl nft ss systemctl systemd-run timeout ufw".split(" ");

export interface Outcome {
  readonly status: number | null;
  readonly output: string;
}

/** A temporary folder that stands for a host. Relative paths are below it. */
export class FakeHost {
  readonly root = fs.mkdtempSync(join(tmpdir(), "keelson-host-"));
  readonly keelson = this.path("keelson");

  constructor() {
    // Flushing a busy disk would take most of the tests' time.
    this.fake("sync", "");
  }

  path(name: string): string {
    return join(this.root, name);
  }

  has(name: string): boolean {
    return fs.existsSync(this.path(name));
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  lines(name: string): string[] {
    return this.has(name) ? this.read(name).split("\n").slice(0, -1) : [];
  }

  mode(name: string): string {
    return (fs.statSync(this.path(name)).mode & 0o777).toString(8);
  }

  write(name: string, content = "", mode = 0o644): void {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content, { mode });
  }

  remove(name: string): void {
    fs.rmSync(this.path(name), { recursive: true });
  }

  /** Puts a command first on the PATH. */
  fake(command: string, body: string): void {
    this.write(`commands/${command}`, `#!/bin/sh\n${body}\n`, 0o755);
  }

  /** A fake command that also adds its command line to the file `calls`. */
  spy(command: string, body = ""): void {
    this.fake(command, `echo "${command} $*" >>"$ROOT/calls"\n${body}`);
  }

  /** What install-scripts.sh leaves, without its cost. */
  linkScripts(...folders: string[]): void {
    this.write("keelson/claim", `${claim}\n`);
    this.write("keelson/node.env", "NODE_NAME=node-1\nNODE_ADDRESS=192.0.2.11\n");
    fs.mkdirSync(this.path("keelson/bin"));
    for (const folder of ["host", "node", ...folders]) {
      fs.symlinkSync(scriptFolders.get(folder), this.path(`keelson/bin/${folder}`));
    }
  }

  /**
   * Like linkScripts, for scripts that name system paths: in these copies, those are below the root.
   * Commands that would act on this machine fail until a test fakes them.
   */
  copyScripts(...folders: string[]): void {
    this.write("keelson/claim", `${claim}\n`);
    this.write("keelson/node.env", "NODE_NAME=node-1\nNODE_ADDRESS=192.0.2.11\n");
    for (const folder of ["host", ...folders]) {
      const files = fs.readdirSync(scriptFolders.get(folder));
      for (const file of files.filter((name) => /\.(sh|jq)$/.test(name))) {
        const text = fs.readFileSync(join(scriptFolders.get(folder), file), "utf8");
        this.write(`keelson/bin/${folder}/${file}`, text.replace(systemPath, `${this.root}$&`));
      }
    }
    for (const command of systemCommands) this.fake(command, "exit 1");
  }

  /** Leaves a Unit's settings as those of its last good set. */
  settle(unit: string, settings: Record<string, string>): void {
    const path = `keelson/units/${unit}/good/files${this.keelson}/settings/${unit}.env`;
    this.write(path, renderVariables(settings));
  }

  /** Makes each `sleep` of a script move its clock on by 100 seconds, at once. */
  hurry(): void {
    this.write("bash-env", "sleep() { SECONDS=$((SECONDS + 100)); }\n");
  }

  /** Starts bash in a process group of its own, as sshd does. */
  start(words: string[], input = "", settings: Record<string, string> = {}) {
    const PATH = `${this.path("commands")}:${process.env.PATH}`;
    const own = { ROOT: this.root, KEELSON: this.keelson, BACKUPS: this.path("backups") };
    const env = { ...settings, ...own, PATH, BASH_ENV: this.path("bash-env") };
    // Bash reads start-up files when its standard input is a socket, as Node's pipes are.
    const child = spawn("bash", ["--norc", ...words], { env, cwd: this.root, detached: true });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data: Buffer) => (output += data.toString()));
    }
    // A script that refuses leaves its input unread.
    child.stdin.on("error", () => undefined).end(input);
    const outcome = new Promise<Outcome>((resolve, reject) => {
      child.on("error", reject).on("close", (status) => resolve({ status, output }));
    });
    return { outcome, kill: () => process.kill(-Number(child.pid), "SIGKILL") };
  }

  /** Runs an installed script. */
  run(script: string, words: string[], input = ""): Promise<Outcome> {
    return this.start([this.path(`keelson/bin/${script}`), ...words], input).outcome;
  }

  /** Runs a command among the functions of an applied Unit's driver. */
  drive(unit: string, command: string): Promise<Outcome> {
    const program = `source "$KEELSON/bin/host/library.sh"; use_driver ${unit} good; ${command}`;
    return this.start(["-c", program]).outcome;
  }

  /** Runs a command among the functions of base.sh and of one more script. */
  call(script: string, command: string, settings: Record<string, string> = {}): Promise<Outcome> {
    const scripts = ["host/base.sh", script].map(scriptPath);
    const program = `source "$1"; source "$2"; ${command}`;
    return this.start(["-c", program, "bash", ...scripts], "", settings).outcome;
  }
}

export const test = base.extend<{ host: FakeHost }>({
  // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  host: async ({}, use) => {
    const host = new FakeHost();
    await use(host);
    fs.rmSync(host.root, { recursive: true, force: true });
  },
});
