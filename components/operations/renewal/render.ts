import { type HostFile, renderVariables } from "../../engine/unit/file-set.ts";
import type { Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

// No timer, since its period would have to follow from leaves that only the host knows.
const service = `[Unit]
Description=Renew Kubernetes certificates
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/bash ${paths.scripts}/renewal/service.sh
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
`;

/** The service that renews a host's leaves. It comes with the scripts, and so costs no resource. */
export function renderRenewalService({ pki }: Spec): HostFile[] {
  const settings = renderVariables({
    LEAF_VALIDITY_SECONDS: String(pki.leafValidityHours * 3600),
    RENEW_BEFORE_SECONDS: String(pki.renewBeforeHours * 3600),
  });
  const unit = `${paths.systemdUnits}/keelson-renewal.service`;
  return [
    { path: `${paths.keelson}/renewal.env`, content: settings, effect: "none" },
    { path: unit, content: service, mode: "644", effect: "none" },
  ];
}
