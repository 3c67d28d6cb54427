import semver from "semver";
import { z } from "zod";
import type { JsonObject } from "../json.ts";
import { quote } from "../problems.ts";
import { durationInSeconds } from "./duration.ts";
import { listOf, mapOf, matching, onOrOff, section, text } from "./fields.ts";
import { readDnsLabel } from "./names.ts";

function label(what: string, longest: number): z.ZodType<string, string> {
  return text((name, refuse) => readDnsLabel(name, refuse, what, longest));
}

// Helm's limit for the name of a release.
const addonName = label("the name of an add-on", 53);

const jsonObject = z.record(z.string(), z.unknown()).transform((map) => map as JsonObject);

const localPath = text((path, refuse) =>
  /^\w+:\/\//.test(path)
    ? refuse("is a URL, whose content could change unseen. Download it, and give its path.")
    : path,
);

const repository = text((written, refuse) => {
  if (written.includes("@")) {
    return refuse("holds credentials, which previews would show. Put them in addonSecrets.");
  }
  return /^(https?|oci):\/\/[-\w.:[\]]+(\/[-\w.~%+/]*)?$/.test(written)
    ? written.replace(/\/+$/, "")
    : refuse(`${quote(written)} is not a repository. Write https://HOST/PATH or oci://HOST/PATH.`);
});

// Kept as written, since an OCI tag may or may not start with "v".
const chartVersion = text((version, refuse) =>
  /^v?\d\S*$/.test(version) && semver.valid(version)
    ? version
    : refuse(`${quote(version)} is not one exact version. Write it in full, as in "1.18.4".`),
);

const chart = section({
  repository: repository.optional().describe("`https://…` or `oci://…`, without the chart's name."),
  name: matching(/^[a-z\d][-\w.]*$/i, "a chart's name", "Write it alone, as in cilium.")
    .optional()
    .describe("The chart's name in the repository."),
  version: chartVersion.optional().describe("The chart's exact version in the repository."),
  folder: localPath.optional().describe("A local chart, in place of the three keys above."),
  namespace: label("a namespace", 63)
    .optional()
    .describe("The release's namespace, if not the add-on's."),
  release: label("the name of a release", 53)
    .optional()
    .describe("The release's name. By default, the add-on's."),
  values: jsonObject.prefault({}).describe("The chart's values. Previews show them."),
  skipHooks: listOf(
    matching(
      /^((pre|post)-(install|upgrade|delete)|unknown)$/,
      "a kind of hook",
      "Write pre- or post- and then install, upgrade or delete; or write unknown.",
    ),
  )
    .prefault([])
    .describe("The kinds of hooks that do not run, such as `post-delete`."),
  runPreDeleteHooks: onOrOff
    .prefault(false)
    .describe("Whether removing the chart runs its `pre-delete` hooks, which may delete data."),
});

export const addonFields = {
  namespace: label("a namespace", 63)
    .prefault("default")
    .describe(
      "For the chart, and for objects that name none. It must exist, or be among the add-on's objects.",
    ),
  files: listOf(localPath)
    .prefault([])
    .describe(
      "Manifests in YAML or JSON, or folders of them, by path from the folder of `Pulumi.yaml`.",
    ),
  objects: z.array(jsonObject).prefault([]).describe("Kubernetes objects, written in place."),
  chart: chart
    .optional()
    .describe(
      "A Helm chart, applied after the namespaces, CRDs, accounts and configuration in `files` and `objects`.",
    ),
  after: listOf(addonName).prefault([]).describe("The add-ons that must be ready first."),
  cni: onOrOff.prefault(false).describe("It is the pod network, so it goes before all pods."),
  cloudController: onOrOff
    .prefault(false)
    .describe("It initialises the nodes, so it goes before all pods."),
  wait: onOrOff.prefault(true).describe("Whether `up` waits until its objects are ready."),
  timeout: durationInSeconds("1s", "24h")
    .prefault("10m")
    .describe("How long `up` waits for each of its objects to be ready, or to be gone."),
};

export const addons = mapOf(addonName, section(addonFields));

/** Apart from `addons`, whose values previews and the state show. */
export const addonSecrets = mapOf(
  addonName,
  section({
    values: jsonObject.prefault({}).describe("Merged over the chart's `values`."),
    objects: z
      .array(jsonObject)
      .prefault([])
      .describe("More objects, of which previews show only the kind and `metadata`."),
    username: z.string().optional().describe("The user name for the chart's repository."),
    password: z.string().optional().describe("The password for the chart's repository."),
  }),
);
