import { onOrOff, section } from "./fields.ts";
import { marker } from "./marker.ts";

export const maintenance = section({
  rebootedAt: marker
    .optional()
    .describe(
      "Each new value drains and reboots every node in turn. Any line of up to 100 characters, usually a date or a time; it schedules nothing.",
    ),
  restartedAt: marker
    .optional()
    .describe(
      "Each new value restarts the pods that carry the restart label, one at a time. Written like `rebootedAt`.",
    ),
  restart: section({
    controllerManager: onOrOff
      .prefault(true)
      .describe("Whether `restartedAt` restarts the controller managers."),
    scheduler: onOrOff.prefault(true).describe("Whether it restarts the schedulers."),
    dns: onOrOff.prefault(false).describe("Whether it restarts cluster DNS."),
    vpa: onOrOff.prefault(false).describe("Whether it restarts the Vertical Pod Autoscaler."),
  })
    .prefault({})
    .describe("Which of Keelson's own pods `restartedAt` restarts."),
});
