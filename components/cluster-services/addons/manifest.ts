import { parseAllDocuments, type ScalarTag, type Tags } from "yaml";
import { isMap } from "../../spec/index.ts";
import { type ApiObject, namespaceOf, qualifiedName } from "../../workload/api-object.ts";

/** Ends a sentence about a file or an object. It quotes no content, which may be secret. */
export class ManifestError extends Error {}

/** The yaml package's float tag would take "." and "e5" for numbers. */
const float: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  test: /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i,
  resolve: (text) => Number(text),
};

/** kubectl reads YAML 1.1, where 0644 is octal, but leaves dates and 12:30 as text. */
function kubectlTags(tags: Tags): Tags {
  const agrees = (tag: Tags[number]): boolean =>
    typeof tag === "string" || !(/:(timestamp|float)$/.test(tag.tag) || tag.format === "TIME");
  return [...tags.filter(agrees), float];
}

export function parseManifest(text: string): ApiObject[] {
  const documents = parseAllDocuments(text, {
    version: "1.1",
    customTags: kubectlTags,
    // kubectl takes the last of duplicate keys, and published manifests rely on that.
    uniqueKeys: false,
  });
  return documents.flatMap((document, index) => {
    const [error] = document.errors;
    if (error) {
      const line = error.linePos?.[0].line ?? 1;
      throw new ManifestError(`is not valid YAML at line ${line}. Correct it.`);
    }
    try {
      const value: unknown = document.toJS();
      return value === null ? [] : objectsIn(value);
    } catch (cause) {
      const isAliasFault = !(cause instanceof ManifestError);
      const fault = isAliasFault
        ? "has an alias that cannot be expanded. Remove it."
        : cause.message;
      throw new ManifestError(`has a document, number ${index + 1}, that ${fault}`);
    }
  });
}

/** The object itself, or the items of a List. */
export function objectsIn(value: unknown): ApiObject[] {
  const { apiVersion, kind, metadata, items } = isMap(value) ? value : {};
  if (typeof kind === "string" && kind.endsWith("List") && Array.isArray(items)) {
    return items.flatMap(objectsIn);
  }
  if (!matches(apiVersion, /^([a-z\d][-a-z\d.]*\/)?[a-z][-a-z\d]*$/)) throw lacking("apiVersion");
  if (!matches(kind, /^[A-Za-z][-A-Za-z\d]*$/)) throw lacking("kind");
  if (!isMap(metadata) || !matches(metadata.name, /./)) throw lacking("metadata.name");
  if (typeof (metadata.namespace ?? "") !== "string") throw lacking("metadata.namespace");
  return [value as ApiObject];
}

const matches = (value: unknown, pattern: RegExp): boolean =>
  typeof value === "string" && pattern.test(value);

const lacking = (field: string): Error =>
  new ManifestError(`has no valid ${field}. Give it one, as text.`);

/** The same whether or not `namespace: default` is written out. */
export function shortName(object: ApiObject): string {
  return namespaceOf(object) === "default" ? object.metadata.name : qualifiedName(object);
}
