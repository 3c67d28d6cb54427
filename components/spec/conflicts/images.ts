import { asMap, type Check, type Draft, mapAt } from "../draft.ts";
import { isMap } from "../json.ts";
import { formatPath, type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";

export const imageChecks: Check[] = [passwords, mirrorAuthority, hubAlias];

function* passwords({ written }: Draft): Generator<Problem> {
  for (const [registry, login] of Object.entries(mapAt(written.images, "credentials"))) {
    // To `keelson check`, an encrypted value is there but blank.
    if (!isMap(login) || Object.hasOwn(login, "password")) continue;
    const path = ["images", "credentials", registry, "password"];
    yield problemAt(
      path,
      `is missing. Set it with \`pulumi config set --secret --path '${formatPath(path)}'\`.`,
    );
  }
}

function* mirrorAuthority({ written }: Draft): Generator<Problem> {
  const { files, registries, certificateAuthority } = asMap(written.mirrors);
  const urls = [files, ...Object.values(asMap(registries))];
  const usesTls = urls.some((url) => typeof url === "string" && /^\s*https:/i.test(url));
  if (isBlank(certificateAuthority) || usesTls) return;
  yield problemAt(
    ["mirrors", "certificateAuthority"],
    "verifies nothing, since no mirror uses https://. Remove it; a registry's own CA goes in images.certificateAuthorities.",
  );
}

function* hubAlias({ written }: Draft): Generator<Problem> {
  for (const name of Object.keys(mapAt(written.mirrors, "registries"))) {
    if (!/^(index\.docker\.io|hub\.docker\.com)$/i.test(name)) continue;
    yield problemAt(
      ["mirrors", "registries", name],
      "would never be used, since containerd calls Docker Hub docker.io. Use that name.",
    );
  }
}
