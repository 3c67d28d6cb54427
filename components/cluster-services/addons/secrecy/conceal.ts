// The provider forgets that a value was secret when it renders a chart. So this hides every part of
// an object that does not also come out of the chart with stand-ins for the secrets.
import * as pulumi from "@pulumi/pulumi";
import { isWrappedSecret, serialize, unwrapSecrets } from "../../../engine/pulumi/internals.ts";
import { refusal } from "../../../engine/pulumi/refusal.ts";
import { reportingRefusals } from "../../../engine/pulumi/transform-refusal.ts";
import { isMap } from "../../../spec/index.ts";
import { type ApiObject, groupKindOf, isCrd } from "../../../workload/api-object.ts";
import { HookError } from "../hooks/error.ts";
import { type Hook, isHook } from "../hooks/hook.ts";
import { childOf, differencesOfObject, type Path } from "./differences.ts";
import { exposureIn, type Renderings } from "./exposed.ts";

interface ConcealingArgs {
  readonly addon: string;
  /** Called once, for the chart's first object. Gives undefined if there is nothing to hide. */
  readonly render: () => Promise<Renderings | undefined>;
  /** The object's outputs in the state, with Pulumi's marks on the secret ones. */
  readonly storedOutputs: (object: ApiObject) => Promise<unknown>;
}

export function concealing(args: ConcealingArgs): pulumi.ResourceTransform {
  const { addon, render, storedOutputs } = args;
  let rendering: Promise<Renderings | undefined> | undefined;
  let exposureOf: ReturnType<typeof exposureIn> | undefined;

  return reportingRefusals(async ({ custom, props, opts }) => {
    if (!custom) return undefined;
    rendering ??= render().catch((error: unknown) => {
      throw error instanceof HookError ? refusal(`addons.${addon}.chart: ${error.message}`) : error;
    });
    const renderings = await rendering;
    if (!renderings) return undefined;
    exposureOf ??= exposureIn(renderings);
    const object = unwrapSecrets(await serialize(props)) as ApiObject;
    const place = await exposureOf(object);
    if (place !== undefined) {
      throw refusal(
        `addons.${addon}.chart: it makes ${place} from addonSecrets.${addon}.values, and Pulumi cannot hide that. Move a value that is no secret to chart.values. Put a real one into a Secret in addonSecrets.${addon}.objects, and give the chart that Secret's name.`,
      );
    }
    const paths = differencesOfObject(object, counterpartsOf(object, renderings));
    if (paths.length === 0) return undefined;
    const hidden = (all: object): typeof props => paths.reduce(hiddenAt, all) as typeof props;
    if (isCrd(object)) return { props: hidden(marked(object)), opts };
    const additionalSecretOutputs = outputsToHide(object, paths, await storedOutputs(object));
    return { props: hidden(props), opts: { ...opts, additionalSecretOutputs } };
  });
}

/** The provider misreads a CRD whose whole outputs are hidden. A new annotation makes it write the outputs again. */
function marked({ metadata, ...crd }: ApiObject): object {
  const written = isMap(metadata.annotations) ? metadata.annotations : {};
  const annotations = { ...written, "keelson.io/has-secrets": "true" };
  return { ...crd, metadata: { ...metadata, annotations } };
}

function counterpartsOf(object: ApiObject, renderings: Renderings): unknown[] {
  const { name, namespace } = object.metadata;
  const isSame = (other: Hook): boolean =>
    !isHook(other) &&
    other.metadata.name === name &&
    groupKindOf(other) === groupKindOf(object) &&
    (!namespace || namespace === [other.metadata.namespace, renderings.namespace].find(Boolean));
  const found = renderings.withStandIns.map((objects) => objects.findLast(isSame));
  if (!isCrd(object) || (found.length > 0 && !found.includes(undefined))) return found;
  // The provider would list a CRD with a hidden schema as changed in every run.
  const isCopied = renderings.madeUpWords(JSON.stringify(object.spec)).length === 0;
  return isCopied ? [{ spec: object.spec }] : found;
}

function hiddenAt(value: unknown, [key, ...rest]: Path): unknown {
  if (pulumi.Output.isInstance(value)) return pulumi.secret(value);
  if (isWrappedSecret(value)) return value;
  if (key === undefined || !isMap(value)) return pulumi.secret(value);
  return { ...value, [key]: hiddenAt(value[key], rest) };
}

/**
 * The provider hides in the outputs what is hidden in the inputs, but only when it writes the
 * object, and not the server's copies. Hiding whole outputs costs the old values in the next diff.
 */
function outputsToHide(object: ApiObject, paths: Path[], stored: unknown): string[] {
  const fields = paths.flatMap((path) => path.slice(0, 1));
  const isNeverCopied = (path: Path): boolean =>
    typeof path.reduce(childOf, object) !== "object" &&
    (path.at(-2) === "annotations" || /^(ConfigMap|Secret)$/.test(object.kind));
  // Defaults repeat fields, managedFields list keys, and a status may quote anything.
  const copies = paths.every(isNeverCopied) ? [] : [...fields, "metadata", "status"];
  const stale = paths
    .flatMap((path) => [path, ["__inputs", ...path]])
    .filter((path) => isPlainAt(stored, path))
    .flatMap((path) => path.slice(0, 1));
  return [...new Set([...copies, ...stale])];
}

function isPlainAt(value: unknown, [key, ...rest]: Path): boolean {
  if (value === undefined || isWrappedSecret(value)) return false;
  return key === undefined || isPlainAt(childOf(value, key), rest);
}
