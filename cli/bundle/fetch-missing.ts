import { Http, type HttpOptions } from "../../components/download/http.ts";
import { Repository } from "../../components/download/registry.ts";
import { certificatesIn, type Spec } from "../../components/spec/index.ts";
import { note } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { retryTransient, TransientError } from "../retry.ts";
import type { Architecture } from "./architectures.ts";
import { endpointsOf } from "./endpoints.ts";
import { fileIn, imageIn } from "./entries.ts";
import { fetchFile } from "./fetch-file.ts";
import { fetchImage } from "./fetch-image.ts";
import type { Folder } from "./folder.ts";
import type { ImageName } from "./image-name.ts";
import type { Needs } from "./needs.ts";

const certificate = "Give the server's CA in the stack file, or in NODE_EXTRA_CA_CERTS.";
const fileFix = "Check the version, and mirrors.files.";
const imageFixes = {
  login: "Check the image's name, and images.credentials.",
  name: "Check the image's name and version.",
};

const errorOf: HttpOptions["errorOf"] = (message, isTransient) =>
  isTransient ? new TransientError(message) : new Failure(message);

function httpOptions(authority = "", fixes = { login: fileFix, name: fileFix }): HttpOptions {
  const authorities = certificatesIn(authority).map(String);
  return { authorities, fixes: { ...fixes, certificate }, errorOf };
}

/** Fetches what the folder lacks, and saves each step, so that the next run goes on from there. */
export async function fetchMissing(
  spec: Spec,
  folder: Folder,
  { architecture, files, images }: Needs,
  retryDelay: number,
): Promise<void> {
  // Downloads start over: undici's RetryAgent only resumes, which fails without Range support.
  const backoff = { retries: 2, minTimeout: retryDelay };
  const options = httpOptions(spec.mirrors.certificateAuthority);
  for (const download of files) {
    const { url } = download;
    if ((await fileIn(folder, url)).length > 0) continue;
    note(`Fetching ${url}.`);
    folder.catalog.files[url] = await Http.use(options, (http) =>
      retryTransient(() => fetchFile(http, download, folder.blobs), backoff),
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
      const image = await Http.use(httpOptions(endpoint.authority, imageFixes), (http) => {
        const source = new Repository(endpoint, http);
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
  const isTransient = failures.some((failure) => failure instanceof TransientError);
  throw errorOf(`Could not fetch ${name.full}:${[...reasons].join("")}`, isTransient);
}
