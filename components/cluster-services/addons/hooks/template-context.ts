// The provider renders hooks only as for a first install, and without the cluster. So a copy of the
// chart gets one more template, which sets .Release and answers each `lookup`.
import type { ChartFiles } from "./chart-files.ts";
import type { Action } from "./hook.ts";

export interface TemplateContext {
  readonly action: Action;
  readonly revision: number;
  /** What the cluster holds, by the key that `missingLookup` gave. */
  readonly lookups: ReadonlyMap<string, unknown>;
}

const helper = "keelson.lookup";
const literal = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)+'/.source;
const commentOrAction = new RegExp(
  `\\{\\{(?:-\\s+)?/\\*[^]*?\\*/|\\{\\{(?:${literal}|[^"\`'}])*\\}\\}`,
  "g",
);
const token = new RegExp(`${literal}|(?:\\s-)?\\}\\}|[\\w$.]+|[^]`, "g");

/** Turns `lookup A B C D` into `list A B C D | include "keelson.lookup" | fromJson`. */
export function withLookupsRedirected(template: string): string {
  return template.replace(commentOrAction, (action) => {
    if (!action.endsWith("}}") || !action.includes("lookup")) return action;
    // For each open parenthesis, whether its present command is a lookup.
    const isLookup = [false];
    return action.replace(token, (word) => {
      if (word === "(") isLookup.push(false);
      if (word === "lookup") isLookup[isLookup.length - 1] = true;
      if (!/^([|)]|(\s-)?\}\})$/.test(word)) return word === "lookup" ? "list" : word;
      const end = isLookup.pop() ? ` | include "${helper}" | fromJson ` : "";
      if (word === "|") isLookup.push(false);
      return end + word;
    });
  });
}

function contextTemplate({ action, revision, lookups }: TemplateContext): string {
  const answers = [...lookups].map(
    ([key, found]) => `"${key}" "${Buffer.from(JSON.stringify(found)).toString("base64")}"`,
  );
  return `{{- $_ := set .Release "IsInstall" ${String(action === "install")} }}
{{- $_ := set .Release "IsUpgrade" ${String(action === "upgrade")} }}
{{- $_ := set .Release "Revision" ${revision} }}
{{- define "${helper}" }}
{{- $key := toJson . | b64enc }}
{{- get (dict ${answers.join(" ")}) $key | required (printf "${helper}<%s>" $key) | b64dec }}
{{- end }}
`;
}

export function withContext(files: ChartFiles, context: TemplateContext): ChartFiles {
  const copy = new Map(files);
  // .helmignore was applied when the files were read, and might match the new template.
  copy.delete(".helmignore");
  for (const [path, content] of files) {
    if (!/^(charts\/[^/]+\/)*templates\//.test(path) || !content.includes("lookup")) continue;
    copy.set(path, Buffer.from(withLookupsRedirected(content.toString("latin1")), "latin1"));
  }
  // Helm runs the deepest template first, and all of them share one .Release.
  const depth = [...files.keys()].reduce((most, path) => Math.max(most, path.split("/").length), 0);
  const path = `templates/${"k/".repeat(depth)}keelson-context.yaml`;
  return copy.set(path, Buffer.from(contextTemplate(context)));
}

/** The `lookup` whose missing answer made a rendering fail: its API version, kind, namespace and name. */
export function missingLookup(message: string): { key: string; words: string[] } | undefined {
  const key = /keelson\.lookup<([\w+/=]+)>/.exec(message)?.[1];
  if (key === undefined) return undefined;
  const words = JSON.parse(Buffer.from(key, "base64").toString()) as unknown[];
  return { key, words: words.map((word) => (typeof word === "string" ? word : "")) };
}
