import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type HostFile, renderFileSet } from "../../../components/engine/unit/file-set.ts";
import { claim, type FakeHost, test as base } from "./fake-host.ts";

/** The Unit `app`, run by the real scripts and fake-driver.sh. */
export class FakeUnit {
  readonly #host: FakeHost;

  constructor(host: FakeHost) {
    this.#host = host;
    host.linkScripts();
    const driver = readFileSync(join(import.meta.dirname, "fake-driver.sh"), "utf8");
    host.write("keelson/bin/fake-driver.sh", driver);
  }

  /** `config` becomes etc/app.conf; the process crashes if it is "bad". */
  bundle(config: string, ...others: HostFile[]): string {
    const files: HostFile[] = [
      { path: "etc/app.conf", content: config },
      { path: "keelson/settings/app.env", content: "DRIVER=fake-driver.sh", effect: "none" },
      ...others,
    ];
    return renderFileSet(files.map((file) => ({ ...file, path: this.#host.path(file.path) })));
  }

  start(bundle: string, words = [claim, "app"]) {
    return this.#host.start([this.#host.path("keelson/bin/host/unit.sh"), ...words], bundle);
  }

  apply(config: string, ...others: HostFile[]) {
    return this.start(this.bundle(config, ...others)).outcome;
  }

  /** Applies a starting point, and forgets the hooks that it called. */
  async establish(config: string, ...others: HostFile[]): Promise<void> {
    const { status, output } = await this.apply(config, ...others);
    if (status !== 0) throw new Error(output);
    this.#host.remove("calls");
  }
}

export const test = base.extend<{ unit: FakeUnit }>({
  unit: ({ host }, use) => use(new FakeUnit(host)),
});
