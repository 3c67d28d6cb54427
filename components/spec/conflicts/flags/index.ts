import type { Check, Draft } from "../../draft.ts";
import type { Problem } from "../../problems.ts";
import { explainType } from "../../schema/flag-types.ts";
import { admissionChecks } from "./admission.ts";
import { apiServerChecks } from "./api-server.ts";
import { controllerChecks } from "./controllers.ts";
import { etcdFlagChecks } from "./etcd.ts";
import { checkKubeletFlags } from "./kubelet.ts";
import { mountChecks, pods } from "./mounts.ts";
import { FlagSection, kubeletSections } from "./section.ts";

export const flagChecks: Check[] = [
  wrongTypes,
  ...mountChecks,
  ...admissionChecks,
  ...apiServerChecks,
  ...controllerChecks,
  ...etcdFlagChecks,
  checkKubeletFlags,
];

function* wrongTypes(draft: Draft): Generator<Problem> {
  const sections = [...pods.map((pod) => new FlagSection(draft, pod)), ...kubeletSections(draft)];
  for (const flags of sections) {
    for (const { name, value } of flags.written) {
      const objection = explainType(name, value);
      if (objection) yield flags.problem(name, objection);
    }
    for (const name of ["help", "version", "write-config-to", "runonce"]) {
      if (!flags.has(name) || flags.switch(name) === false) continue;
      yield flags.problem(name, "makes the program exit instead of running. Remove it.");
    }
  }
}
