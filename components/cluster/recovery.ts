// What snapshots carry besides etcd's data, so that a new stack can take the cluster over.
import type { Input } from "@pulumi/pulumi";
import type { IdentitySource } from "../engine/hosts.ts";

/** All of these are called while the cluster is declared, and none later. */
export interface Recovery extends IdentitySource {
  /** Puts an item into every snapshot. Its value must wait for no command on a host. */
  seal(item: string, value: Input<string>): void;
  /** The same for a setting. A new stack with another value is refused. */
  sealSetting(path: string, value: string): void;
  /** The item of the snapshot that this stack began from, in every run. It is known before the plan. */
  recovered(item: string): Promise<string | undefined>;
}

/** The item that lists `EncryptionKey`s as JSON. The first one encrypts. */
export const encryptionKeysItem = "encryption-keys";

/** As the API server's configuration has it. */
export interface EncryptionKey {
  readonly name: string;
  readonly secret: string;
}
