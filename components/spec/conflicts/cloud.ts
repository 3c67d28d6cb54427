import { type Check, type Draft, validFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { cloudFields } from "../schema/cloud.ts";
import { nodeValues, sharedValues } from "./node-values.ts";

export const cloudChecks: Check[] = [cloudRoutes, providerIds];

const hasNoCloud = ({ written }: Draft): boolean =>
  validFields(cloudFields, written.cloud).provider === "none";

function* cloudRoutes(draft: Draft): Generator<Problem> {
  if (draft.network.routing !== "cloud" || !hasNoCloud(draft)) return;
  yield problemAt(
    ["network", "routing"],
    `"cloud" leaves the routes to a cloud controller. Set cloud.provider to "external" and add one, or use "vxlan".`,
  );
}

function* providerIds(draft: Draft): Generator<Problem> {
  const ids = nodeValues(draft, "providerId");
  yield* sharedValues(ids, "ID");
  if (!hasNoCloud(draft)) return;
  for (const { path } of ids.filter(({ isWritten }) => isWritten)) {
    yield problemAt(
      path,
      `has no effect without a cloud controller. Set cloud.provider to "external", or remove it.`,
    );
  }
}
