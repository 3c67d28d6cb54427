import { onOrOff, section } from "./fields.ts";
import { ownAuthority } from "./pki-authorities.ts";
import { certificates, users } from "./pki-entries.ts";
import { hours } from "./pki-lifetime.ts";

export const pkiFields = {
  leafValidity: hours
    .prefault("365d")
    .describe("How long a certificate lasts, in whole hours: 1h to 5 years, as in `90d`."),
  renewBefore: hours
    .prefault("90d")
    .describe("Any `up` this close to expiry renews a certificate. Shorter than `leafValidity`."),
};

export const pki = section({
  ...pkiFields,
  renewExpiredCa: onOrOff
    .prefault(false)
    .describe(
      "Whether an expired CA that Keelson made gets a new certificate for the same key. Otherwise the run is refused.",
    ),
  ca: ownAuthority.describe(
    "Your own CA for the cluster, as generation 1. Fixed at the first `up`.",
  ),
  etcdCa: ownAuthority.describe("Your own CA for etcd, as generation 1. Fixed at the first `up`."),
  frontProxyCa: ownAuthority.describe(
    "Your own CA for the front proxy, as generation 1. Fixed at the first `up`.",
  ),
  users: users
    .prefault({})
    .describe("Kubeconfigs to issue, by user name, in the secret output `userKubeconfigs`."),
  certificates: certificates
    .prefault({})
    .describe("Certificates to issue, by name, in the secret output `certificates`."),
}).transform(({ leafValidity, renewBefore, ...rest }) => ({
  leafValidityHours: leafValidity,
  renewBeforeHours: renewBefore,
  ...rest,
}));
