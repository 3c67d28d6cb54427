import type * as pulumi from "@pulumi/pulumi";
import { type ApiAddress, apiAddressOf } from "../components/api/address.ts";
import type { Features } from "../components/engine/feature.ts";
import * as engine from "../components/engine/hosts.ts";
import { features } from "./features.ts";

export interface HostsArgs extends Omit<engine.HostsArgs, "features" | "waitsForBoot"> {
  /** @internal */
  readonly features?: Features | undefined;
}

/** The engine, with Keelson's features and the way to the API. */
export class Hosts extends engine.Hosts {
  readonly apiAddress: ApiAddress;

  constructor(name: string, args: HostsArgs, opts?: pulumi.ComponentResourceOptions) {
    const waitsForBoot = !args.spec.hibernated;
    super(name, { ...args, features: args.features ?? features, waitsForBoot }, opts);
    this.apiAddress = apiAddressOf(this);
  }
}
