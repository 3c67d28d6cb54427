import type { HostFile } from "../../engine/unit/file-set.ts";
import { type Job, renderJob } from "../../engine/unit/timer.ts";
import type { Spec } from "../../spec/index.ts";

/** The systemd units that defragment a member. */
export function renderTimers({ etcd }: Spec): HostFile[] {
  const { enabled, days, at } = etcd.defragmentation;
  const jobs: Job[] = [
    {
      name: "keelson-etcd-defrag",
      description: "Defragment etcd",
      command: "etcd/defragment.sh",
      schedule: [`OnCalendar=${days.join(",")} ${at} UTC`],
    },
    {
      name: "keelson-etcd-alarm",
      description: "Free space in etcd if it is full",
      command: "etcd/defragment.sh --if-full",
      schedule: ["OnCalendar=*:0/5"],
    },
  ];
  return enabled ? jobs.flatMap(renderJob) : [];
}
