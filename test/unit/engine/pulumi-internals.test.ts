// These fail when a new release of Pulumi's SDK moves what the adapter uses.
import { createRequire } from "node:module";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import * as pulumi from "@pulumi/pulumi";
import { describe, expect, onTestFinished, test } from "vitest";
import * as internals from "../../../components/engine/pulumi/internals.ts";

// The SDK's own copy, since another would replace its global types.
const fromSdk = createRequire(import.meta.resolve("@pulumi/pulumi"));
const { Struct } = fromSdk("google-protobuf/google/protobuf/struct_pb.js");
const { ResourceMonitorService } = fromSdk("./proto/resource_grpc_pb.js");
const { ResourceInvokeResponse } = fromSdk("./proto/resource_pb.js");

const mocks = {
  newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
  call: () => ({}),
};
const startRun = (preview = false) => pulumi.runtime.setMocks(mocks, "keelson", "test", preview);

describe("under mocks", () => {
  test("a value is serialised with its secrets wrapped, and its resources noted", async () => {
    await startRun();
    const stash = new pulumi.Stash("a", { input: "text" });
    const resources = new Set();
    const value = await internals.serialize({ list: [pulumi.secret(stash.input)] }, resources);
    expect([value, ...value.list, "", null].map(internals.isWrappedSecret)).toEqual([
      false,
      true,
      false,
      false,
    ]);
    expect(internals.unwrapSecret(value.list[0])).toBe("text");
    expect(internals.unwrapSecrets(value)).toEqual({ list: ["text"] });
    expect([...resources]).toEqual([stash]);
  });

  test("an Output gives its text, or nothing where a preview does not know it", async () => {
    await startRun(true);
    const { output } = new pulumi.Stash("a", { input: "text" });
    expect(await internals.serialize(output)).toBe(internals.unknownValue);
    expect(await internals.awaitOutput(output)).toBeUndefined();
    expect(await internals.awaitOutput(pulumi.secret("text"))).toBe("text");
  });

  test("a transform's secrets stay secret", async () => {
    await startRun();
    const transform = internals.withRunSettings(() => ({
      props: { a: pulumi.secret("b") },
      opts: {},
    }));
    const { props } = await transform({});
    expect(internals.isWrappedSecret(props.a)).toBe(true);
  });

  test("each run has its own key, and no engine", async () => {
    await startRun();
    const first = internals.currentRun();
    expect(internals.currentRun()).toBe(first);
    await startRun();
    expect(internals.currentRun()).not.toBe(first);
    expect(internals.engineAddress()).toBeUndefined();
  });

  test("a hook that was never registered reaches the engine by its name", async () => {
    await startRun();
    const monitor = internals.currentRun();
    const [register, hooks] = [monitor.registerResource.bind(monitor), []];
    monitor.registerResource = (request, done) => {
      hooks.push(...(request.getHooks()?.getBeforeDeleteList() ?? []));
      return register(request, done);
    };
    const beforeDelete = [internals.unregisteredHook("advice")];
    await internals.awaitOutput(
      new pulumi.Stash("a", { input: "" }, { hooks: { beforeDelete } }).urn,
    );
    expect(hooks).toEqual(["advice"]);
  });
});

test("with an engine, its address is known, and the state is read through it", async () => {
  const server = new grpc.Server();
  onTestFinished(() => server.forceShutdown());
  server.addService(ResourceMonitorService, {
    invoke: ({ request }, done) => {
      const outputs = { asked: request.getTok(), ...request.getArgs().toJavaScript() };
      done(
        null,
        new ResourceInvokeResponse().setReturn(
          Struct.fromJavaScript({ outputs: { urn: { outputs } } }),
        ),
      );
    },
  });
  const bind = promisify(server.bindAsync.bind(server));
  const address = `127.0.0.1:${await bind("127.0.0.1:0", grpc.ServerCredentials.createInsecure())}`;
  pulumi.runtime.resetOptions("keelson", "test", 1, address, address, false, "organization");

  expect(internals.engineAddress()).toBe(address);
  const stored = await internals.readStoredOutputs("a/b/c");
  expect(stored.get("urn")()).toEqual({
    asked: "pulumi:pulumi:readStackResourceOutputs",
    stackName: "a/b/c",
  });
});
