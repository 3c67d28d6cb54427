// How quick a preview would be if the survey's scripts cost nothing.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { preview } from "./keelson.ts";
import { measure } from "./measure.ts";
import { Timeline } from "./timeline.ts";

const script = readFileSync(join(import.meta.dirname, "replayed-survey.sh"), "utf8");
const [standIn, recording] = ["/usr/local/sbin/bash", "/run/replayed-survey"];

export async function previewFloors(stack, record) {
  const onEveryHost = (line, input) =>
    Promise.all(Object.keys(stack.settings.nodes).map((name) => stack.on(name, line, input)));
  const timed = async (label) =>
    record(label, await measure(`Keelson, ${label}`, (timeline) => preview(stack, timeline)));

  await onEveryHost(`mkdir ${recording}; cat >${standIn}; chmod 755 ${standIn}`, script);
  try {
    await preview(stack, new Timeline());
    await timed("preview with logins only");
    await onEveryHost(`test -s ${recording}/probes; touch ${recording}/probe`);
    await timed("preview with probes only");
  } finally {
    await onEveryHost(`rm -r ${standIn} ${recording}`);
  }
}
