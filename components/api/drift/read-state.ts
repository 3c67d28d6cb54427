// Reads the stack's own state through the engine, with whatever backend and secrets provider it has.
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { isApiAccessStash, isCluster, isKeelsonProvider, isKubernetesObject } from "./applied.ts";
import type { StateResource } from "./applied.ts";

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

const isHooks = (urn: string): boolean => urn.includes("$keelson:index:ChartHooks$");

const fromSdk = createRequire(createRequire(import.meta.url).resolve("@pulumi/pulumi"));

/**
 * The clusters with their providers and Stashes, and all API objects. The engine crashes on this if the stack has no state yet.
 *
 * The SDK's `invoke` would not do: it looks up every resource that an output refers to, such as a
 * chart's objects, and fails on those that this run has yet to register.
 */
export async function readState(): Promise<StateResource[]> {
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

  const answer = await invoke(request);
  const resources = answer?.getFieldsMap().get("outputs")?.getStructValue()?.getFieldsMap();
  return [...(resources?.entries() ?? [])]
    .filter(([urn]) =>
      [isCluster, isKeelsonProvider, isKubernetesObject, isApiAccessStash, isHooks].some((is) => is(urn)),
    )
    .map(([urn, value]) => ({ urn, ...(value.toJavaScript() as { outputs: unknown }) }));
}

/** A backend in a folder fails to load the state while the engine writes it, as it does at each step of this run. */
async function invoke(request: InvokeRequest, attemptsLeft = 40): Promise<Struct | undefined> {
  try {
    return await new Promise((resolve, reject) => {
      (pulumi.runtime.getMonitor() as unknown as Monitor).invoke(request, (error, response) => {
        if (error) reject(error);
        else resolve(response?.getReturn());
      });
    });
  } catch (error) {
    if (attemptsLeft === 1 || !String(error).includes("failed to load checkpoint")) throw error;
    await sleep(250);
    return invoke(request, attemptsLeft - 1);
  }
}
