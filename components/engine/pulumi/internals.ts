// All that Keelson uses of Pulumi's SDK beyond its documented interface, so that a new SDK breaks one file.
import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import { isMap, mapValues } from "../../spec/index.ts";

/** What stands for a value that a preview does not know, once it is serialised. */
export const unknownValue: string = pulumi.runtime.unknownValue;

/** Awaits the Outputs in `value`. Secrets keep a wrapper, and `dependencies` gains the resources behind it. */
export function serialize(value: unknown, dependencies?: Set<pulumi.Resource>): Promise<unknown> {
  return pulumi.runtime.serializeProperty("value", value, dependencies);
}

export function isWrappedSecret(value: unknown): boolean {
  // Despite its type, the SDK's test returns a falsy argument as it is.
  const answer: unknown = pulumi.runtime.isRpcSecret(value);
  return answer === true;
}

export function unwrapSecret(value: unknown): unknown {
  return pulumi.runtime.unwrapRpcSecret(value);
}

/** Unwraps the secrets at any depth. */
export function unwrapSecrets(value: unknown): unknown {
  if (isWrappedSecret(value)) return unwrapSecrets(unwrapSecret(value));
  if (Array.isArray(value)) return value.map(unwrapSecrets);
  return isMap(value) ? mapValues(value, unwrapSecrets) : value;
}

/** An Output's text, or undefined where a preview does not know it; `apply` would stay silent. */
export async function awaitOutput(output: pulumi.Output<unknown>): Promise<string | undefined> {
  const value = await serialize(pulumi.unsecret(output));
  return typeof value === "string" && value !== unknownValue ? value : undefined;
}

/**
 * In an inline program of the Automation API, the SDK calls a transform without the run's settings.
 * The transform would take a preview for an up, and the props that it returns would lose their secrecy.
 */
export function withRunSettings(transform: pulumi.ResourceTransform): pulumi.ResourceTransform {
  return AsyncLocalStorage.bind<pulumi.ResourceTransform>(async (args) => {
    const result = await transform(args);
    if (!result) return undefined;
    const options = { keepOutputValues: true };
    const props = await pulumi.runtime.serializeProperties("props", result.props, options);
    return { ...result, props };
  });
}

/** A key for what lasts one run, since one process may make many. */
export function currentRun(): object {
  const monitor = pulumi.runtime.getMonitor();
  if (!monitor) throw new Error("Keelson's components work only within a run of Pulumi.");
  return monitor;
}

interface GrpcClient {
  getChannel(): { getTarget(): string };
}

/** "HOST:PORT" of Pulumi's engine. Pulumi's mocks have none. */
export function engineAddress(): string | undefined {
  const client = pulumi.runtime.getEngine() as GrpcClient | undefined;
  return client
    ?.getChannel()
    .getTarget()
    .replace(/^dns:\/*/, "");
}

/**
 * A hook by name alone, as the SDK makes them for transforms. A step fails at it. The SDK's constructor
 * would register it, which never ends under Pulumi's mocks, and users' tests run on those.
 */
export function unregisteredHook(name: string): pulumi.ResourceHook {
  const hook = {
    name,
    callback: () => Promise.reject(new Error(name)),
    __pulumiResourceHook: true,
  };
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- See above.
  return hook;
}

interface Value {
  toJavaScript(): unknown;
  getStructValue(): Struct | undefined;
}

interface Struct {
  getFieldsMap(): { get(key: string): Value | undefined; entries(): Iterable<[string, Value]> };
}

interface InvokeRequest {
  setTok(token: string): void;
  setArgs(args: Struct): void;
}

interface Monitor {
  invoke(
    request: InvokeRequest,
    done: (error: Error | null, response?: { getReturn(): Struct | undefined }) => void,
  ): void;
}

/** By URN. Each function decodes one resource, so that a large state is not decoded whole. */
export type StoredOutputs = ReadonlyMap<string, () => unknown>;

/**
 * The SDK's `invoke` would not do: it looks up every resource that an output refers to, such as a
 * chart's objects, and fails on those that this run has yet to register.
 */
export async function readStoredOutputs(stackName: string): Promise<StoredOutputs> {
  const fromSdk = createRequire(createRequire(import.meta.url).resolve("@pulumi/pulumi"));
  const { ResourceInvokeRequest } = fromSdk("./proto/resource_pb.js") as {
    ResourceInvokeRequest: new () => InvokeRequest;
  };
  const { Struct } = fromSdk("google-protobuf/google/protobuf/struct_pb.js") as {
    Struct: { fromJavaScript(value: object): Struct };
  };
  const request = new ResourceInvokeRequest();
  request.setTok("pulumi:pulumi:readStackResourceOutputs");
  request.setArgs(Struct.fromJavaScript({ stackName }));

  const answer = await new Promise<Struct | undefined>((resolve, reject) => {
    (currentRun() as Monitor).invoke(request, (error, response) => {
      if (error) reject(error);
      else resolve(response?.getReturn());
    });
  });
  const resources = answer?.getFieldsMap().get("outputs")?.getStructValue()?.getFieldsMap();
  return new Map(
    [...(resources?.entries() ?? [])].map(([urn, value]) => [
      urn,
      () => (value.toJavaScript() as { outputs: unknown }).outputs,
    ]),
  );
}
