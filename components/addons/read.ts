import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { formatPath, type Path, type Problem, problemAt, quote } from "../spec/index.ts";
import { type Spec, SpecError } from "../spec/index.ts";
import { groupOf, type KubernetesObject, ManifestError } from "./manifest.ts";
import { objectsIn, parseManifest, qualifiedName } from "./manifest.ts";
import { isReserved } from "./reserved.ts";
import { placedIn, strayNamespaceRemover } from "./scope.ts";

type AddonSpec = Spec["addons"][string];

/** An add-on with its files read and its secrets beside it. */
export interface AddonContent extends Omit<AddonSpec, "files" | "objects"> {
  readonly name: string;
  readonly objects: readonly KubernetesObject[];
  readonly secretObjects: readonly KubernetesObject[];
  readonly secrets: Omit<Spec["addonSecrets"][string], "objects">;
}

/** Reads and checks every add-on's files, whose paths start at `folder`. Throws every problem at once. */
export function readAddons(spec: Spec, folder: string): AddonContent[] {
  const problems: Problem[] = [];
  const found: [Path, KubernetesObject][] = [];

  const collect = (
    path: Path,
    namespace: string,
    read: () => KubernetesObject[],
    subject = "",
  ): KubernetesObject[] => {
    try {
      const objects = read().map((object) => placedIn(namespace, object));
      for (const object of objects) found.push([path, object]);
      return objects;
    } catch (error) {
      if (!(error instanceof ManifestError)) throw error;
      problems.push(problemAt(path, subject + error.message));
      return [];
    }
  };
  const inline = (path: Path, namespace: string, objects: readonly unknown[]): KubernetesObject[] =>
    objects.flatMap((object, index) =>
      collect([...path, index], namespace, () => objectsIn(object)),
    );

  const addons = Object.entries(spec.addons).map(([name, { files, objects, chart, ...rest }]) => {
    const { objects: hidden = [], ...secrets } = spec.addonSecrets[name] ?? { values: {} };
    const fromFiles = files.flatMap((file, index) => {
      const read = (): KubernetesObject[] => parseManifest(readText(resolve(folder, file)));
      return collect(["addons", name, "files", index], rest.namespace, read, `${quote(file)} `);
    });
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
  const tidy = strayNamespaceRemover(found.map(([, object]) => object));
  problems.push(
    ...findClashes(
      found.map(([path, object]) => [path, tidy(object)]),
      spec,
    ),
  );
  if (problems.length > 0) throw new SpecError(problems);
  return addons.map((addon) => ({
    ...addon,
    objects: addon.objects.map(tidy),
    secretObjects: addon.secretObjects.map(tidy),
  }));
}

function* findClashes(found: [Path, KubernetesObject][], spec: Spec): Generator<Problem> {
  const places = new Map<string, string>();
  for (const [path, object] of found) {
    const description = `${object.kind} ${quote(qualifiedName(object))}`;
    const identity = `${groupOf(object)} ${object.kind} ${qualifiedName(object)}`;
    const earlier = places.get(identity);
    if (earlier) yield problemAt(path, `repeats ${description} from ${earlier}. Keep one.`);
    places.set(identity, formatPath(path));
    if (isReserved(object, spec)) {
      yield problemAt(
        path,
        `holds ${description}, a name that Keelson uses. Rename or remove it, or first turn the built-in feature off in a run of its own; see docs/addons.md.`,
      );
    }
  }
}

const pathFix = "Give the path from the folder of Pulumi.yaml.";
const readFaults: Record<string, string> = {
  ENOENT: `does not exist. ${pathFix}`,
  EISDIR: "is a folder. List its files.",
};

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    throw new ManifestError(
      readFaults[code] ?? `cannot be read (${code}). Check the path and its permissions.`,
    );
  }
}
