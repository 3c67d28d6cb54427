import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Features } from "../../engine/feature.ts";
import { formatPath, type Path, type Problem, problemAt, quote } from "../../spec/index.ts";
import { isDeletedWith, type Spec, SpecError } from "../../spec/index.ts";
import { type ApiObject, groupKindOf } from "../../workload/api-object.ts";
import { manifestsIn, pathFix, readText } from "./files.ts";
import { ManifestError, objectsIn, parseManifest, shortName } from "./manifest.ts";
import { isReserved, reservedFault } from "./reserved.ts";
import { placedIn, strayNamespaceRemover } from "./scope.ts";

type AddonSpec = Spec["addons"][string];

/** An add-on with its files read and its secrets beside it. */
export interface AddonContent extends Omit<AddonSpec, "files" | "objects"> {
  readonly name: string;
  readonly objects: readonly ApiObject[];
  readonly secretObjects: readonly ApiObject[];
  readonly secrets: Omit<Spec["addonSecrets"][string], "objects">;
}

/** Reads and checks every add-on's files, whose paths start at `folder`. Throws every problem at once. */
export function readAddons(features: Features, spec: Spec, folder: string): AddonContent[] {
  const problems: Problem[] = [];
  const found: [Path, ApiObject][] = [];

  const attempt = <T>(path: Path, subject: string, read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof ManifestError)) throw error;
      problems.push(problemAt(path, subject + error.message));
      return undefined;
    }
  };
  const collect = (
    path: Path,
    namespace: string,
    read: () => ApiObject[],
    subject = "",
  ): ApiObject[] => {
    const objects = (attempt(path, subject, read) ?? []).map((each) => placedIn(namespace, each));
    for (const object of objects) found.push([path, object]);
    return objects;
  };
  const inline = (path: Path, namespace: string, objects: readonly unknown[]): ApiObject[] =>
    objects.flatMap((object, index) =>
      collect([...path, index], namespace, () => objectsIn(object)),
    );
  const fromPath = (path: Path, namespace: string, written: string): ApiObject[] => {
    const problemsBefore = problems.length;
    const names = attempt(path, `${quote(written)} `, () => manifestsIn(resolve(folder, written)));
    if (problems.length > problemsBefore) return [];
    const objects = (names?.map((name) => join(written, name)) ?? [written]).flatMap((file) => {
      const read = (): ApiObject[] => parseManifest(readText(resolve(folder, file)));
      return collect(path, namespace, read, `${quote(file)} `);
    });
    if (objects.length === 0 && problems.length === problemsBefore) {
      const where = names ? " in a .yaml, .yml or .json file of its own" : "";
      const message = `${quote(written)} holds no objects${where}. Fill it, or remove it.`;
      problems.push(problemAt(path, message));
    }
    return objects;
  };

  const addons = Object.entries(spec.addons).map(([name, { files, objects, chart, ...rest }]) => {
    const { objects: hidden = [], ...secrets } = spec.addonSecrets[name] ?? { values: {} };
    const fromFiles = files.flatMap((file, index) =>
      fromPath(["addons", name, "files", index], rest.namespace, file),
    );
    const chartFolder = chart?.folder && resolve(folder, chart.folder);
    if (chartFolder && !existsSync(join(chartFolder, "Chart.yaml"))) {
      const message = `holds no Chart.yaml. ${pathFix}`;
      problems.push(problemAt(["addons", name, "chart", "folder"], message));
    }
    return {
      ...rest,
      name,
      chart: chart && { ...chart, folder: chartFolder },
      objects: [...fromFiles, ...inline(["addons", name, "objects"], rest.namespace, objects)],
      secretObjects: inline(["addonSecrets", name, "objects"], rest.namespace, hidden),
      secrets,
    };
  });

  // Only now, since one add-on may define the kinds of another.
  const removeStrayNamespace = strayNamespaceRemover(found.map(([, object]) => object));
  problems.push(
    ...findClashes(
      found.map(([path, object]) => [path, removeStrayNamespace(object)]),
      features,
      spec,
    ),
  );
  if (problems.length > 0) throw new SpecError(problems);
  return addons.map((addon) => ({
    ...addon,
    objects: addon.objects.map(removeStrayNamespace),
    secretObjects: addon.secretObjects.map(removeStrayNamespace),
  }));
}

function* findClashes(
  found: [Path, ApiObject][],
  features: Features,
  spec: Spec,
): Generator<Problem> {
  const places = new Map<string, string>();
  for (const [path, object] of found) {
    const description = `${object.kind} ${quote(shortName(object))}`;
    const identity = `${groupKindOf(object)} ${shortName(object)}`;
    const earlier = places.get(identity);
    if (earlier) yield problemAt(path, `repeats ${description} from ${earlier}. Keep one.`);
    places.set(identity, formatPath(path));
    if (isReserved(object, features, spec)) yield problemAt(path, reservedFault(object));
    const deletion = spec.deleteObjects.find((named) => isDeletedWith(named, object));
    if (deletion) {
      const message = `${deletion.text} would delete ${description}, which ${formatPath(path)} still declares. Remove one of the two.`;
      yield problemAt(["deleteObjects"], message);
    }
  }
}
