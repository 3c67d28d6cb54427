import { once } from "node:events";
import { globSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { spawnInLab } from "../../../lab/index.ts";
import { buildItems } from "../../../lab/toolchain/build.ts";
import { folderOf, missingItems } from "../../../lab/toolchain/item.ts";
import { condaPrograms } from "../../../lab/toolchain/programs.ts";
import { recoveryKey } from "../../fixtures/keys.ts";
import { eventually } from "./cluster.ts";
import { succeeded } from "./stack.ts";

const minio = condaPrograms("minio", "2025.01.20.14.49.07", ["minio-server"], ["minio"]);
const address = "10.77.0.1:9000";
const login = { accessKeyId: "keelson", secretAccessKey: 'a/secret+"of\\the $lab' };

const bucketFolder = (stack) => join(stack.folder, "objects/snapshots");

/** The bucket's objects, as IDENTITY/NAME. */
export const bucketObjects = (stack) =>
  globSync("*/*", { cwd: join(bucketFolder(stack), "lab/one") }).sort();

export const identityOn = (stack, host) => stack.on(host, "cut -d / -f 1 /var/lib/keelson/claim");

/** Gives the stack a bucket on MinIO, which checks every signature. Returns what ends it. */
export async function startObjectStore(stack) {
  await buildItems(missingItems([minio]));
  mkdirSync(bucketFolder(stack), { recursive: true });
  const argv = [join(folderOf(minio), "minio"), "server", "--quiet", "--address", address];
  const env = {
    ...{ MINIO_ROOT_USER: login.accessKeyId, MINIO_ROOT_PASSWORD: login.secretAccessKey },
    ...{ MINIO_BROWSER: "off", MINIO_UPDATE: "off", HOME: stack.folder },
  };
  const server = spawnInLab(stack.lab, [...argv, join(stack.folder, "objects")], { env });
  const exit = once(server, "exit");
  server.stdout.resume();
  server.stderr.pipe(process.stderr);
  await eventually(async () => {
    succeeded(await stack.run(["curl", "--fail", `http://${address}/minio/health/cluster`]));
  }, 30);

  const s3 = { endpoint: `http://${address}`, bucket: "snapshots", prefix: "lab/one", keep: 3 };
  stack.settings.backup = { keep: 2, recoveryKey, s3: { ...s3, ...login } };
  return async () => {
    server.kill();
    await exit;
  };
}
