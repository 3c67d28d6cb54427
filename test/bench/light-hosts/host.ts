import { createHash, X509Certificate } from "node:crypto";
import { paths } from "../../../components/spec/paths.ts";
import { unpack, variablesIn } from "./bundle.ts";
import { nodeOf } from "./node.ts";
import { Registration } from "./registration.ts";

const stagingFolder = `${paths.keelson}/credentials/`;

/** What a worker's disk would hold, and the commands that change it. */
export class LightHost {
  claim;
  /** The digest of the installer that last ran. */
  release;
  /** The last good set of each Unit, by name. */
  units = new Map();
  /** By digest. */
  installers = new Map();
  #apiUrl;
  #registration;

  constructor(address, apiUrl) {
    this.address = address;
    this.#apiUrl = apiUrl;
  }

  get settings() {
    return variablesIn(this.units.get("scripts")?.files.get(`${paths.keelson}/node.env`));
  }

  /** For each fingerprint, the credentials by the path that a Unit gives them. */
  get staged() {
    const sets = new Map();
    for (const [path, content] of this.units.get("credentials")?.files ?? []) {
      const [, fingerprint, destination] = /^(\w+)(.*)$/.exec(path.slice(stagingFolder.length));
      sets.set(fingerprint, (sets.get(fingerprint) ?? new Map()).set(destination, content));
    }
    return sets;
  }

  installScripts(claim, digest, settings) {
    if (this.claim !== undefined) this.#requireClaim(claim);
    const installer = this.installers.get(digest);
    if (!installer) throw new Error(`The installer ${digest} is not on the host.`);
    this.#record("scripts", installer.slice(installer.search(/^==> /m)) + settings);
    this.claim = claim;
    this.release = digest;
  }

  stageCredentials(claim, bundle) {
    this.#requireClaim(claim);
    this.#record("credentials", bundle);
  }

  async applyUnit(claim, name, bundle, fingerprint) {
    this.#requireClaim(claim);
    if (name === "pod-network") {
      if (!this.#registration) throw new Error("The pod network needs the kubelet's Node.");
      await this.#registration.awaitNode();
    }
    const unit = this.#record(name, bundle, fingerprint);
    if (name === "kubelet") {
      // The Unit cannot wait for this: in a new cluster it comes before any API server.
      this.#registration?.stop();
      this.#registration = new Registration(this.#apiUrl, unit.files, nodeOf(this.settings, unit));
    }
  }

  tearDown(claim) {
    if (claim !== this.claim) return;
    this.#registration?.stop();
    this.#registration = undefined;
    this.units.clear();
    this.installers.clear();
    this.claim = undefined;
  }

  #requireClaim(claim) {
    if (claim !== this.claim) throw new Error(`This host is not ${claim}.`);
  }

  #record(name, bundle, fingerprint) {
    const credentials = fingerprint ? this.staged.get(fingerprint) : [];
    if (!credentials) throw new Error(`The credentials of ${name} are not on the host.`);
    const files = new Map([...unpack(bundle), ...credentials]);
    const digest = createHash("sha256").update(bundle).digest("hex").slice(0, 16);
    const latest = fingerprint ? [digest, fingerprint] : [digest];
    const earlier = this.units.get(name)?.history ?? [];
    const unit = {
      digest,
      fingerprint,
      history: [...earlier.filter((each) => !latest.includes(each)), ...latest],
      files,
      settings: variablesIn(files.get(`${paths.keelson}/settings/${name}.env`)),
      expiries: expiriesOf(files),
    };
    this.units.set(name, unit);
    return unit;
  }
}

/** [PATH, SECONDS] for each certificate. */
function expiriesOf(files) {
  return [...files]
    .filter(([path]) => path.startsWith(`${paths.pki}/`) && path.endsWith(".crt"))
    .map(([path, pem]) => [path, Date.parse(new X509Certificate(pem).validTo) / 1000]);
}
