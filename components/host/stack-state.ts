// Reads the stack's own state through the engine, with whatever backend and secrets provider it has.
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";

export interface StoredResource {
  readonly urn: string;
  readonly outputs?: unknown;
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

const fromSdk = createRequire(createRequire(import.meta.url).resolve("@pulumi/pulumi"));

/** One for each run, since the engine decrypts the whole state for every answer. */
const answers = new WeakMap<Monitor, Promise<Struct | undefined>>();

/** The state as this run first read it. The engine crashes on this if the stack has no state yet. */
export async function readStackState(
  isWanted: (urn: string) => boolean,
): Promise<StoredResource[]> {
  const monitor = pulumi.runtime.getMonitor() as unknown as Monitor;
  const answer = answers.get(monitor) ?? askPatiently(monitor);
  answers.set(monitor, answer);
  const resources = (await answer)?.getFieldsMap().get("outputs")?.getStructValue()?.getFieldsMap();
  return [...(resources?.entries() ?? [])]
    .filter(([urn]) => isWanted(urn))
    .map(([urn, value]) => ({ urn, ...(value.toJavaScript() as { outputs: unknown }) }));
}

/** A backend in a folder fails to load the state while the engine writes it, as it does at each step. */
async function askPatiently(monitor: Monitor, attemptsLeft = 40): Promise<Struct | undefined> {
  try {
    return await ask(monitor);
  } catch (error) {
    if (attemptsLeft === 1 || !String(error).includes("failed to load checkpoint")) throw error;
    await sleep(250);
    return askPatiently(monitor, attemptsLeft - 1);
  }
}

/**
 * The SDK's `invoke` would not do: it looks up every resource that an output refers to, such as a
 * chart's objects, and fails on those that this run has yet to register.
 */
function ask(monitor: Monitor): Promise<Struct | undefined> {
  const { ResourceInvokeRequest } = fromSdk("./proto/resource_pb.js") as {
    ResourceInvokeRequest: new () => InvokeRequest;
  };
  const { Struct } = fromSdk("google-protobuf/google/protobuf/struct_pb.js") as {
    Struct: { fromJavaScript(value: object): Struct };
  };
  const request = new ResourceInvokeRequest();
  const stackName = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  request.setTok("pulumi:pulumi:readStackResourceOutputs");
  request.setArgs(Struct.fromJavaScript({ stackName }));

  return new Promise((resolve, reject) => {
    monitor.invoke(request, (error, response) => {
      if (error) reject(error);
      else resolve(response?.getReturn());
    });
  });
}
