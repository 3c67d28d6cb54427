import type { Spec } from "../../components/spec/index.ts";
import { note } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { retryTransient, TransientError } from "../retry.ts";
import type { Architecture } from "./architectures.ts";
import { fileIn, imageIn } from "./entries.ts";
import { fetchFile } from "./fetch-file.ts";
import { fetchImage } from "./fetch-image.ts";
import type { Folder } from "./folder.ts";
import { withClient } from "./http.ts";
import type { ImageName } from "./image-name.ts";
import type { Needs } from "./needs.ts";
import { endpointsOf, Repository } from "./registry.ts";

/** Fetches what the folder lacks, and saves each step, so that the next run goes on from there. */
export async function fetchMissing(
  spec: Spec,
  folder: Folder,
  { architecture, files, images }: Needs,
  retryDelay: number,
): Promise<void> {
  // Downloads start over: undici's RetryAgent only resumes, which fails without Range support.
  const backoff = { retries: 2, minTimeout: retryDelay };
  for (const download of files) {
    const { url } = download;
    if ((await fileIn(folder, url)).length > 0) continue;
    note(`Fetching ${url}.`);
    folder.catalog.files[url] = await withClient(spec.mirrors.certificateAuthority, (client) =>
      retryTransient(() => fetchFile(client, download, folder.blobs), backoff),
    );
    folder.save();
  }
  for (const name of images) {
    if ((await imageIn(folder, name.full, architecture)).length > 0) continue;
    note(`Fetching ${name.full} for ${architecture}.`);
    await retryTransient(() => addImage(spec, folder, name, architecture), backoff);
    folder.save();
  }
}

async function addImage(
  spec: Spec,
  { catalog, blobs }: Folder,
  name: ImageName,
  architecture: Architecture,
): Promise<void> {
  const known = catalog.images[name.full];
  const failures: Failure[] = [];
  for (const endpoint of endpointsOf(spec, name)) {
    try {
      const image = await withClient(endpoint.server.authority, (client) => {
        const source = new Repository(endpoint, client);
        return fetchImage({ name, architecture, source, blobs }, known?.root);
      });
      const byArchitecture = { ...known?.blobs, [architecture]: image.blobs };
      catalog.images[name.full] = { root: image.root, blobs: byArchitecture };
      return;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failures.push(error);
    }
  }
  const reasons = new Set(failures.map(({ message }) => `\n  ${message}`));
  const ErrorClass = failures.some((failure) => failure instanceof TransientError)
    ? TransientError
    : Failure;
  throw new ErrorClass(`Could not fetch ${name.full}:${[...reasons].join("")}`);
}
