// One kubeconfig file, edited as YAML: kubectl and Kubernetes' clients drop fields that they do not
// know. It holds keys, so no message here may quote it.
import { type Document, isCollection, isSeq, parse, parseDocument } from "yaml";
import { z } from "zod";
import { isMap, toYaml } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";

export const kinds = ["cluster", "user", "context"] as const;
export type Kind = (typeof kinds)[number];
export type Fields = Record<string, unknown>;

const entries = z.array(z.looseObject({ name: z.coerce.string() })).nullish();
const shape = z
  .object({
    kind: z.literal("Config").optional(),
    clusters: entries,
    users: entries,
    contexts: entries,
    "current-context": z.coerce.string().nullish(),
  })
  .nullable();

// The failsafe schema keeps scalars as written: kubectl reads `yes` and `010` by YAML 1.1.
const parseVerbatim = (text: string): Document =>
  parseDocument(text, { schema: "failsafe", customTags: ["null"], logLevel: "silent" });

export class Kubeconfig {
  readonly path: string;
  /** As it was read. */
  readonly text: string;
  readonly currentContext: string;
  isChanged = false;
  readonly #data: z.output<typeof shape>;
  readonly #document: Document;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
    try {
      this.#data = shape.parse(parse(text, { logLevel: "error" }));
    } catch {
      throw this.#failure("is not a valid kubeconfig. Fix it; kubectl config view says where");
    }
    this.currentContext = this.#data?.["current-context"] ?? "";
    // A file without settings gets a header below its comments.
    const blank = `${text.replace(/^(?!#).*$/gm, "")}\napiVersion: v1\nkind: Config\n`.trimStart();
    this.#document = parseVerbatim(this.#data === null ? blank : text);
  }

  /** By name, as they were read. */
  entries(kind: Kind): Map<string, Fields> {
    const list = this.#data?.[`${kind}s`] ?? [];
    return new Map(list.map(({ name, [kind]: fields }) => [name, isMap(fields) ? fields : {}]));
  }

  set(kind: Kind, name: string, fields: Fields): void {
    const key = `${kind}s` as const;
    const index = this.#data?.[key]?.findIndex((entry) => entry.name === name) ?? -1;
    const entry = { name, [kind]: fields };
    const list = this.#document.get(key);
    if (!this.#data?.[key]?.length) this.#put([key], [entry]);
    else if (isSeq(list)) this.#put([key, index < 0 ? list.items.length : index], entry);
    else throw this.#failure(`has its ${key} behind an alias. Write them out`);
  }

  use(context: string): void {
    this.#put(["current-context"], context);
  }

  /** Keeps the file's format, list indentation and line endings. */
  toString(): string {
    const { contents } = this.#document;
    const isJson = /^\s*\{\s*"/.test(this.text);
    if (isCollection(contents) && !isJson) contents.flow = false;
    const indentSeq = /^(clusters|users|contexts):.*\r?\n +- /m.test(this.text);
    let text: string;
    try {
      text = this.#document.toString({ lineWidth: 0, indentSeq });
    } catch {
      throw this.#failure("has an anchor in an entry that Keelson would replace. Remove it");
    }
    if (isJson) text = `${JSON.stringify(parse(text), undefined, 2)}\n`;
    return this.text.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
  }

  #put(path: (string | number)[], value: unknown): void {
    // toYaml quotes the strings that kubectl would read as numbers or booleans.
    this.#document.setIn(path, parseVerbatim(toYaml(value)).contents);
    this.isChanged = true;
  }

  #failure(message: string): Failure {
    return new Failure(`${this.path} ${message}. Nothing was changed.`);
  }
}
