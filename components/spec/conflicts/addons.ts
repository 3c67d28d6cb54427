import { asMap, type Check, type Draft, validFields } from "../draft.ts";
import { valueAt } from "../json.ts";
import { type Problem, problemAt } from "../problems.ts";
import { addonFields } from "../schema/addons.ts";
import { isBlank } from "../schema/fields.ts";

export const addonChecks: Check[] = [
  contents,
  chartSources,
  releases,
  secrets,
  repositoryLogins,
  order,
  roles,
];

type Addon = ReturnType<typeof validFields<typeof addonFields>>;

function addonsOf({ written }: Draft): Map<string, Addon> {
  const entries = Object.entries(asMap(written.addons));
  return new Map(entries.map(([name, addon]) => [name, validFields(addonFields, addon)]));
}

const hasChart = ({ written }: Draft, name: string): boolean =>
  !isBlank(valueAt(written.addons, [name, "chart"]));

function* contents(draft: Draft): Generator<Problem> {
  for (const [name, { files, objects }] of addonsOf(draft)) {
    const hasMore = hasChart(draft, name) || Object.hasOwn(asMap(draft.written.addonSecrets), name);
    if (files?.length === 0 && objects?.length === 0 && !hasMore) {
      yield problemAt(["addons", name], "is empty. Give it files, objects or a chart.");
    }
  }
}

function* chartSources(draft: Draft): Generator<Problem> {
  for (const [name, { chart }] of addonsOf(draft)) {
    if (!chart) continue;
    for (const key of ["repository", "name", "version"] as const) {
      if ((chart.folder === undefined) !== (chart[key] === undefined)) continue;
      yield problemAt(
        ["addons", name, "chart", key],
        chart.folder === undefined
          ? "is missing. A chart needs repository, name and version, or else folder."
          : "means nothing for a chart in a folder. Remove it, or remove folder.",
      );
    }
  }
}

/** A release has one record of the hooks that have run. */
function* releases(draft: Draft): Generator<Problem> {
  const owners = new Map<string, string>();
  for (const [name, { chart, namespace }] of addonsOf(draft)) {
    const place = chart?.namespace ?? namespace;
    if (!chart || place === undefined) continue;
    const release = `${place}/${chart.release ?? name}`;
    const owner = owners.get(release);
    if (owner !== undefined) {
      const message = `is also the release of addons.${owner}, in the same namespace. Give one of them another name.`;
      yield problemAt(["addons", name, "chart", "release"], message);
    }
    owners.set(release, name);
  }
}

function* secrets(draft: Draft): Generator<Problem> {
  const addons = addonsOf(draft);
  for (const [name, written] of Object.entries(asMap(draft.written.addonSecrets))) {
    if (!addons.has(name)) {
      yield problemAt(["addonSecrets", name], "belongs to no add-on. Use a name from addons.");
    } else if (!hasChart(draft, name)) {
      for (const key of ["values", "username", "password"]) {
        if (!Object.hasOwn(asMap(written), key)) continue;
        yield problemAt(
          ["addonSecrets", name, key],
          "is for a chart, and this add-on has none. Put a Secret under objects instead.",
        );
      }
    }
  }
}

/** Helm sends a login only if it has both a username and a password. */
function* repositoryLogins(draft: Draft): Generator<Problem> {
  for (const [name, written] of Object.entries(asMap(draft.written.addonSecrets))) {
    const [missing, ...others] = ["username", "password"].filter((key) =>
      isBlank(asMap(written)[key]),
    );
    if (missing === undefined || others.length > 0 || !hasChart(draft, name)) continue;
    yield problemAt(
      ["addonSecrets", name, missing],
      "is missing, so the repository would get no login. Give both username and password, or neither.",
    );
  }
}

function* order(draft: Draft): Generator<Problem> {
  const addons = addonsOf(draft);
  const visited = new Set<string>();
  function* visit(name: string, trail: string[]): Generator<Problem> {
    if (visited.has(name)) return;
    visited.add(name);
    const path = ["addons", name, "after"];
    for (const earlier of addons.get(name)?.after ?? []) {
      if (!addons.has(earlier)) {
        yield problemAt(path, `names ${earlier}, which is no add-on. Use a name from addons.`);
      } else if (trail.includes(earlier)) {
        const cycle = [...trail.slice(trail.indexOf(earlier)), earlier].join(" after ");
        yield problemAt(path, `closes a cycle: ${cycle}. Remove one of these.`);
      } else {
        yield* visit(earlier, [...trail, earlier]);
      }
    }
  }
  for (const name of addons.keys()) yield* visit(name, [name]);
}

const roleTable = [
  { role: "cni", section: "network", key: "cni", own: "none", builtin: "builtin" },
  { role: "cloudController", section: "cloud", key: "provider", own: "external", builtin: "none" },
] as const;

/** Without the add-on that a setting counts on, `up` would wait for DNS pods that cannot start. */
function* roles(draft: Draft): Generator<Problem> {
  const addons = [...addonsOf(draft)];
  for (const { role, section, key, own, builtin } of roleTable) {
    const setting = asMap(draft.written[section])[key];
    if (setting === own && addons.every(([, addon]) => addon[role] === false)) {
      yield problemAt(
        [section, key],
        `is ${own}, so no pod can start until an add-on does that job. Add one with "${role}: true"; see docs/addons.md.`,
      );
    }
    if (setting !== builtin && !isBlank(setting)) continue;
    for (const [name] of addons.filter(([, addon]) => addon[role])) {
      yield problemAt(
        ["addons", name, role],
        `conflicts with ${section}.${key}, which is ${builtin}. Set that to ${own}, or remove this add-on.`,
      );
    }
  }
}
