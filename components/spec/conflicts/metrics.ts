import { type Draft, validFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { metricsFields } from "../schema/metrics.ts";

export function* checkMetrics({ written }: Draft): Generator<Problem> {
  const { enabled, scrapers = [] } = validFields(metricsFields, written.metrics);
  if (enabled === false && scrapers.length > 0) {
    yield problemAt(
      ["metrics", "scrapers"],
      "would have nothing to read. Set metrics.enabled to true, or remove them.",
    );
  }
}
