import { durationInSeconds } from "./duration.ts";
import { section } from "./fields.ts";

export const hibernation = section({
  timeout: durationInSeconds("5s", "2h")
    .prefault("10m")
    .describe("The deadline of each wait, such as that for pods to go: 5s to 2h."),
}).transform(({ timeout }) => ({ timeoutSeconds: timeout }));
