import { flushCompileCache } from "node:module";
import { Server, ServerCredentials, type UntypedServiceImplementation } from "@grpc/grpc-js";
import services from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import { exitWithEngine } from "./engine.ts";
import { handlersFor } from "./handlers.ts";
import type { Provider } from "./provider.ts";

/** Runs this process as a plugin. The SDK's `provider.main` would not answer previews. */
export function serve(provider: Provider): void {
  const server = new Server({ "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 });
  const handlers = handlersFor(provider) as UntypedServiceImplementation;
  server.addService(services.ResourceProviderService, handlers);
  server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    // The engine reads the port from the first line of output.
    process.stdout.write(`${port}\n`);
  });
  // Node would write it at exit, but the engine kills its plugins.
  flushCompileCache();
  exitWithEngine();
}
