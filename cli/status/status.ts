// What `keelson status --json` prints. Null stands for what could not be learnt.

export interface Status {
  readonly checkedAt: string;
  readonly hibernating: boolean;
  /** Whether the API answers a control-plane host. */
  readonly api: "up" | "down" | "stopped" | "unknown";
  readonly nodes: readonly NodeStatus[];
  readonly etcd: EtcdStatus;
  readonly lastSnapshot: Snapshot | null;
  /** The first certificate to end, and the first authority. */
  readonly expiry: { readonly certificate: Expiry | null; readonly authority: Expiry | null };
  readonly driftedObjects: readonly DriftedObject[] | null;
  readonly pendingChanges: readonly Change[] | null;
  readonly attention: readonly Finding[];
}

export interface Finding {
  readonly topic:
    | "access"
    | "host"
    | "drift"
    | "objects"
    | "etcd"
    | "api"
    | "node"
    | "pods"
    | "backup"
    | "expiry"
    | "pending";
  readonly node?: string;
  /** The cause, then the fix. */
  readonly message: string;
}

export interface NodeStatus {
  readonly name: string;
  /** An unlisted node is known to the API, and not to the stack file. */
  readonly role: "control-plane" | "worker" | "unlisted";
  readonly host:
    | "ok"
    | "drifted"
    | "ailing"
    | "unknown"
    | "asleep"
    | "unreachable"
    | "blank"
    | "foreign"
    | "lost"
    | null;
  readonly ready: boolean | null;
  readonly cordoned: boolean | null;
  /** By program. */
  readonly versions: Readonly<Record<string, string>>;
  readonly restarts: readonly Restart[] | null;
  readonly drift: readonly string[] | null;
}

export interface Restart {
  /** A service, or "POD/CONTAINER" in kube-system. */
  readonly name: string;
  readonly count: number;
  /** The latest, for a container. */
  readonly at?: string;
}

export interface EtcdStatus {
  readonly leader: string | null;
  readonly members: readonly MemberStatus[];
}

export interface MemberStatus {
  readonly name: string;
  readonly state: "leader" | "follower" | "learner" | "down" | "stopped" | "unknown";
  readonly sizeBytes: number | null;
  readonly usedBytes: number | null;
  readonly quotaBytes: number | null;
}

export interface Snapshot {
  readonly node: string;
  readonly file: string;
  readonly takenAt: string;
}

export interface Expiry {
  readonly at: string;
  /** Whole days, and negative once it has passed. */
  readonly days: number;
}

export interface DriftedObject {
  readonly kind: string;
  /** With its namespace in front, if it has one. */
  readonly name: string;
  readonly change: "deleted" | "edited";
  readonly fields: readonly string[];
}

export interface Change {
  /** As Pulumi names it: create, update, replace, delete and so on. */
  readonly operation: string;
  readonly resource: string;
}
