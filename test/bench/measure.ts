import { Timeline } from "./timeline.ts";
import { machineProcessorSeconds, watchClusterPrograms } from "./usage.ts";

/** Times `action`, which gets a timeline to fill and may return more figures. */
export async function measure(label, action) {
  const secondsByProgram = watchClusterPrograms();
  const processorBefore = machineProcessorSeconds();
  const timeline = new Timeline();
  const figures = await action(timeline);
  const seconds = timeline.now;
  const processorSeconds = machineProcessorSeconds() - processorBefore;
  console.error(
    `${label}: ${seconds.toFixed(1)} s, ${processorSeconds.toFixed(0)} processor seconds`,
  );
  return {
    seconds,
    processorSeconds,
    programs: secondsByProgram(),
    spans: timeline.spans,
    ...figures,
  };
}
