import { note } from "../conventions.ts";
import type { Capture } from "./captures.ts";
import type { Output } from "./output.ts";
import { redactedManifest, redactedYaml } from "./redact-objects.ts";
import { Redactor } from "./redactor.ts";

export interface ApiObject {
  readonly kind: string;
  readonly metadata: { readonly name: string };
}

/** All output and progress notes go through this class, so that all are redacted. */
export class Collector {
  readonly missing: string[] = [];
  fileCount = 0;
  readonly redactor = new Redactor();
  readonly #output: Output;

  constructor(output: Output) {
    this.#output = output;
  }

  note(text: string): void {
    note(this.redactor.redact(text));
  }

  addMissing(what: string, reason: string): void {
    const text = this.redactor.redact(`${what}: ${reason}`);
    this.missing.push(text);
    note(`Missing ${text}`);
  }

  /** What a failed command printed before it failed is kept. */
  addCapture(folder: string, { name, read, error }: Capture): void {
    const path = `${folder}/${name}`;
    const text = read();
    if (error !== undefined) this.addMissing(path, error);
    if (error !== undefined && text === "") return;
    const isManifest = folder.startsWith("hosts/") && name.startsWith("manifests/");
    this.#add(
      path,
      isManifest ? redactedManifest(text, this.redactor) : this.redactor.redact(text),
    );
  }

  /** A file for each kind. */
  addObjects(folder: string, objects: readonly ApiObject[]): void {
    for (const [kind, ofKind] of Map.groupBy(objects, ({ kind }) => kind.replace(/\W/g, "_"))) {
      this.#add(`${folder}/${kind}.yaml`, redactedYaml(ofKind, this.redactor));
    }
  }

  #add(path: string, text: string): void {
    this.#output.add(path, text);
    this.fileCount += 1;
  }
}
