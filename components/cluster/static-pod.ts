import {
  compareText,
  type JsonObject,
  restartLabel,
  type StaticPodSpec,
  toYaml,
} from "../spec/index.ts";
import { paths } from "../spec/paths.ts";
import type { HostFile, UnitDefinition } from "../engine/unit/file-set.ts";

export type Flags = Readonly<Record<string, string | number | boolean | undefined>>;
type Volume = StaticPodSpec["extraVolumes"][number];

/** Stands for an amount that follows from the host's size. node/host-size.sh has the amounts. */
export const sizedOnTheHost = "sized-on-the-host";

export interface StaticPod {
  readonly name: string;
  /** Its label of that name. Default: "control-plane". */
  readonly tier?: string;
  readonly image: string;
  /** Given for the programs whose versions must agree with others'. */
  readonly version?: string;
  readonly command: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly requests: StaticPodSpec["requests"];
  readonly volumes: readonly Volume[];
  readonly livenessUrl: string;
  /** How many probes in a row, ten seconds apart, may fail before a restart. Default: 8. */
  readonly livenessFailures?: number;
  readonly readinessUrl: string;
  readonly graceSeconds: number;
  readonly securityContext?: JsonObject;
  /** Each new value restarts it. */
  readonly restartedAt?: string;
}

/** A program with Keelson's flags and the user's, sorted so that a diff shows one line for each. */
export function commandLine(program: string, flags: Flags, { extraArgs }: StaticPodSpec): string[] {
  // By name alone, since the order of a repeated flag's values has a meaning.
  const words = Object.entries({ ...flags, ...extraArgs })
    .sort(([a], [b]) => compareText(`${a}=`, `${b}=`))
    .flatMap(([name, values]) =>
      [values ?? []].flat().map((value) => `--${name}=${String(value)}`),
    );
  return [program, ...words];
}

export function hostVolume(name: string, path: string, rest: Partial<Volume> = {}): Volume {
  const defaults = { readOnly: true, pathType: "DirectoryOrCreate" } as const;
  return { name: `keelson-${name}`, hostPath: path, mountPath: path, ...defaults, ...rest };
}

export function staticPodUnit(pod: StaticPod, rest: Partial<UnitDefinition> = {}): UnitDefinition {
  const manifest: HostFile = {
    path: `${paths.manifests}/${pod.name}.yaml`,
    content: toYaml(renderPod(pod)),
  };
  return {
    name: pod.name,
    driver: rest.driver ?? "host/static-pod.sh",
    settings: {
      IMAGE: pod.image,
      ...(pod.version && { VERSION: pod.version }),
      HEALTH_URL: pod.readinessUrl,
      GRACE_SECONDS: String(pod.graceSeconds),
      ...rest.settings,
    },
    files: [manifest, ...(rest.files ?? [])],
  };
}

function renderPod(pod: StaticPod): JsonObject {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: pod.name,
      namespace: "kube-system",
      labels: {
        component: pod.name,
        tier: pod.tier ?? "control-plane",
        "keelson.io/digest": "stamped-on-the-host",
        ...(pod.restartedAt && restartLabel),
      },
      ...(pod.restartedAt && {
        annotations: { "maintenance.keelson.io/restartedAt": pod.restartedAt },
      }),
    },
    spec: {
      hostNetwork: true,
      // The pause process then reaps whatever an exec or a probe leaves behind.
      shareProcessNamespace: true,
      priorityClassName: "system-node-critical",
      // No admission controller resolves the class for a static pod, and node shutdown reads this.
      priority: 2_000_001_000,
      terminationGracePeriodSeconds: pod.graceSeconds,
      securityContext: { seccompProfile: { type: "RuntimeDefault" }, ...pod.securityContext },
      containers: [renderContainer(pod)],
      volumes: pod.volumes.map(({ name, hostPath, pathType }) => ({
        name,
        hostPath: { path: hostPath, type: pathType },
      })),
    },
  };
}

function renderContainer(pod: StaticPod): JsonObject {
  return {
    name: pod.name,
    image: pod.image,
    // The kubelet would expand $(NAME) in a user's flag.
    command: pod.command.map((word) => word.replaceAll("$", "$$$$")),
    ...(pod.environment && {
      env: Object.entries(pod.environment).map(([name, value]) => ({ name, value })),
    }),
    resources: {
      requests: {
        cpu: pod.requests.cpu ?? sizedOnTheHost,
        memory: pod.requests.memory ?? sizedOnTheHost,
      },
    },
    startupProbe: probe(pod.livenessUrl, { periodSeconds: 1, failureThreshold: 300 }),
    livenessProbe: probe(pod.livenessUrl, {
      periodSeconds: 10,
      failureThreshold: pod.livenessFailures ?? 8,
    }),
    readinessProbe: probe(pod.readinessUrl, { periodSeconds: 2, failureThreshold: 3 }),
    volumeMounts: pod.volumes.map(({ name, mountPath, readOnly }) => ({
      name,
      mountPath,
      readOnly,
    })),
  };
}

function probe(url: string, pace: JsonObject): JsonObject {
  const { protocol, hostname, port, pathname, search } = new URL(url);
  const scheme = protocol === "https:" ? "HTTPS" : "HTTP";
  const httpGet = { scheme, host: hostname, port: Number(port), path: pathname + search };
  return { httpGet, timeoutSeconds: 15, ...pace };
}
