import * as pulumi from "@pulumi/pulumi";
import { ApiAccess } from "../../components/api/index.ts";
import { Addons } from "../../components/cluster-services/addons/index.ts";
import { features } from "../../stacks/features.ts";
import { readAddons } from "../fixtures/engine.ts";
import { specWith } from "../unit/spec/stacks.ts";

/** A cluster's add-ons as stacks/declare.ts wires them, on an API server without hosts. */
export const programFor =
  (api) =>
  (settings, options = {}) =>
  () => {
    const { isEarlierRelease = false, isAsleep = false, transforms, declare } = options;
    // The requests that the hosts have met, and the one that this run meets.
    const { restores = [], restoring } = options;
    const spec = specWith(settings);
    const parent = new pulumi.ComponentResource(
      "keelson:index:Cluster",
      "cluster",
      {},
      { transforms },
    );
    const host = { units: new Map([["kube-apiserver", {}]]), has: new Set(), restores };
    const plan = Promise.resolve({
      ...{ facts: new Map(spec.nodes.map(({ name }) => [name, host])), isAsleep },
      isFounded: !isEarlierRelease && !restoring,
      restoration: restoring && { isSeeded: false },
    });
    // Like a certificate, it is known once the state has it.
    const key = new pulumi.Stash("key", { input: pulumi.secret(api.kubeconfig) }, { parent });
    const access = new ApiAccess(
      "cluster",
      {
        ...{ identity: pulumi.output("identity"), kubeconfig: key.output, plan },
        after: Promise.resolve([]),
        isAsleep: Promise.resolve(isAsleep),
        restoreRequest: restoring,
        subjects: { adminGroup: "admins", kubeletClient: "client" },
      },
      { parent },
    );
    const { keeper, objectOptions } = access;
    const opts = { parent, ...objectOptions, ...(isEarlierRelease && { transforms: [] }) };
    const contents = readAddons(spec, ".");
    const args = { features, spec, keeper, access: access.direct, contents, plan };
    const addons = new Addons("cluster", args, opts);
    const objects = addons.declareRest(declare?.(opts) ?? []).then(async (all) => {
      if (!isEarlierRelease) await keeper.finish(spec.deleteObjects);
      return all;
    });
    const dependsOn = isEarlierRelease ? objects : access.withLastStep(objects);
    new pulumi.Stash("last", { input: "last" }, { dependsOn });
  };

export const changesIn = ({ steps }) =>
  Object.keys(steps).filter((name) => steps[name].some((op) => op !== "same"));
