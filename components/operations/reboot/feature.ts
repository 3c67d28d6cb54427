import { hasJoined } from "../../cluster/founding.ts";
import type { Feature } from "../../engine/feature.ts";
import type { Step } from "../../engine/host.ts";
import type { StepType } from "../../engine/unit/command-types.ts";

declare module "../../engine/survey/facts.ts" {
  interface Facts {
    /** The values of `maintenance.rebootedAt` that the host has carried out. */
    readonly reboots: readonly string[];
  }
}

/** Each attempt takes five to ten seconds, which gives a server at least ten minutes to boot. */
const waitForBoot = { dialErrorLimit: 120, perDialTimeout: 5 };

function step(name: string, dialling?: Step["dialling"]): StepType {
  return {
    name,
    nodes: "all",
    phase: "maintenance",
    // A host without a kubelet only notes the request, so the step must run before the kubelet is installed.
    goesFirst: (facts) => !hasJoined(facts),
    command: ({ maintenance: { rebootedAt = "" } }) => ({
      script: `maintenance/${name}.sh`,
      words: [rebootedAt],
      dialling,
      reason: (facts) => {
        if (facts.reboots.includes(rebootedAt)) return undefined;
        return hasJoined(facts)
          ? { code: "reboot", text: "the node drains and reboots" }
          : { code: "request", text: "a new node needs no reboot" };
      },
    }),
  };
}

/** Reboots each node once for each request. A reboot cuts SSH, so it takes two commands. */
export const reboots: Feature = {
  name: "reboots",
  survey: ["operations/reboot/survey.sh"],
  isOn: ({ maintenance }) => maintenance.rebootedAt !== undefined,
  scripts: { folder: import.meta.dirname, installedAs: "maintenance", nodes: "all" },
  steps: [{ ...step("reboot"), rebootsHost: true }, step("resume", waitForBoot)],

  facts: ({ values }) => ({ reboots: values("reboot") }),
};
