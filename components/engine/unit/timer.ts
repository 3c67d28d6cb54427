import { paths } from "../../spec/paths.ts";
import type { HostFile } from "./file-set.ts";

export interface Job {
  readonly name: string;
  readonly description: string;
  /** A script's path below the hosts' `bin`, and its arguments. */
  readonly command: string;
  /** The lines of the timer's own section. */
  readonly schedule: readonly string[];
}

/** The systemd units of a job, which timers.sh starts. A change to them restarts nothing. */
export function renderJob({ name, description, command, schedule }: Job): HostFile[] {
  const service = `[Unit]
Description=${description}

[Service]
Type=oneshot
ExecStart=/bin/bash ${paths.scripts}/${command}
SyslogLevel=notice
LogLevelMax=notice
`;
  const timer = `[Unit]
Description=${description}

[Timer]
${schedule.join("\n")}
AccuracySec=1

[Install]
WantedBy=timers.target
`;
  return Object.entries({ service, timer }).map(([kind, content]) => ({
    path: `${paths.systemdUnits}/${name}.${kind}`,
    content,
    mode: "644",
    effect: "reload",
  }));
}
