import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { renderFileSet } from "../../../components/engine/unit/file-set.ts";
import { digestOf } from "../../../components/engine/unit/credentials.ts";
import { renderKubeconfig } from "../../../components/pki/render.ts";
import { newAuthority, newKey, signerOf } from "../../fixtures/authorities.ts";
import { claim, FakeHost, test as base } from "./fake-host.ts";

export const day = 86_400;
export const pki = "etc/kubernetes/pki";
/** A user's own: an RSA intermediate, below a root that no host trusts. */
export const authority = newAuthority("ours", {
  issuer: newAuthority("root"),
  privateKey: newKey("rsa", { modulusLength: 2048 }),
});

/** A leaf as the tls provider makes it, with `left` of its `lifetime` to go, in seconds. */
export function newLeaf(subject: string, options = {}) {
  const { left = 10 * day, lifetime = 365 * day, key = newKey(), issuer = authority } = options;
  const { usages = "serverAuth,clientAuth", names = "DNS:*.a.example,IP:192.0.2.11,IP:fd00::1" } =
    options;
  const folder = fs.mkdtempSync(join(tmpdir(), "keelson-leaf-"));
  const config = `[ca]\ndefault_ca=c\n[c]\ndatabase=index\nserial=serial\nnew_certs_dir=.\ndefault_md=sha256\npolicy=p\nx509_extensions=e\n[p]\n[e]
keyUsage=critical,digitalSignature\nextendedKeyUsage=${usages}\nbasicConstraints=critical,CA:FALSE\n${names && `subjectAltName=${names}`}\n`;
  const files = { key, config, index: "", ca: issuer.certificate, "ca-key": issuer.privateKey };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
  const now = Date.now();
  const at = (seconds) => new Date(now + seconds * 1000).toISOString().replace(/[-T:]|\.\d+/g, "");
  const openssl = (line, ...words) =>
    execFileSync("openssl", [...line.split(" "), ...words], { cwd: folder, stdio: "pipe" });
  try {
    openssl("req -new -key key -out request -subj", subject);
    const signed = openssl(
      "ca -batch -notext -rand_serial -preserveDN -config config -cert ca -keyfile ca-key -in request",
      ...["-startdate", at(left - lifetime), "-enddate", at(left)],
    );
    return { certificate: signed.toString(), key };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

export const pair = (stem: string, { certificate, key }) => ({
  [`${stem}.crt`]: certificate,
  [`${stem}.key`]: key,
});

export const kubeconfig = (leaf, server = "https://127.0.0.1:6444") =>
  renderKubeconfig({
    cluster: "local",
    user: "u",
    server,
    authority: signerOf(authority),
    ...leaf,
  });

const driver = `
restart() { echo "$UNIT $(jq --raw-output .spec.holderIdentity "$ROOT/api/leases/keelson-renewal" 2>/dev/null)" >>"$ROOT/restarts"; }
crashing() { [[ -e $ROOT/breaks-$UNIT && $SET == */next ]]; }
healthy() { ! crashing; }
gate() { [[ ! -e $ROOT/refuses-$UNIT ]]; }
`;

/** A host with the real scripts and openssl, whose Units have leaves and a pretend process. */
export class RenewingHost extends FakeHost {
  constructor(name: string, role: string, api: string) {
    super();
    this.role = role;
    this.copyScripts("renewal", "node");
    this.write("keelson/node.env", `NODE_NAME=${name}\nNODE_ROLE=${role}\n`);
    this.write("keelson/rollout.env", "LOCAL_API_URL=https://127.0.0.1:6444\n");
    this.write(
      "keelson/renewal.env",
      `LEAF_VALIDITY_SECONDS=${365 * day}\nRENEW_BEFORE_SECONDS=${90 * day}\n`,
    );
    this.write("keelson/bin/driver.sh", driver);
    const fake = fs.readFileSync(join(import.meta.dirname, "fake-renewal-api.sh"), "utf8");
    for (const command of ["kubectl", "curl"]) this.write(`commands/${command}`, fake);
    fs.symlinkSync(api, this.path("api"));
    this.put(`nodes/${name}`, { metadata: { name } });
  }

  put(path: string, object: object): void {
    this.write(`api/${path}`, JSON.stringify(object));
  }

  objects(kind: string) {
    const names = this.has(`api/${kind}`) ? fs.readdirSync(this.path(`api/${kind}`)) : [];
    return names.map((name) => JSON.parse(this.read(`api/${kind}/${name}`)));
  }

  /** What a pulumi up of long ago did for one Unit. */
  async deliver(unit: string, credentials: Record<string, string>): Promise<void> {
    const fingerprint = digestOf(JSON.stringify(credentials));
    for (const [path, content] of Object.entries(credentials)) {
      this.write(`keelson/credentials/${fingerprint}${this.path(path)}`, content, 0o600);
    }
    const path = this.path(`keelson/settings/${unit}.env`);
    const bundle = renderFileSet([{ path, content: "DRIVER=driver.sh", effect: "none" }]);
    const { status, output } = await this.run("host/unit.sh", [claim, unit, fingerprint], bundle);
    if (status !== 0) throw new Error(output);
    this.age("keelson/last-up");
    this.restarts();
  }

  /** Gives a control-plane host the CA's key and the stack file's nodes. */
  async empower(nodes: string[], admin = newLeaf("/CN=admin", { left: 300 * day }), server?) {
    const signer = { certificate: signerOf(authority), key: authority.privateKey };
    await this.deliver("kubectl", {
      "etc/kubernetes/admin.conf": kubeconfig(admin, server),
      ...pair("keelson/authorities/cluster-g1", signer),
    });
    const roster = JSON.stringify(Object.fromEntries(nodes.map((name) => [name, {}])));
    this.write(`keelson/units/roster/good/files${this.keelson}/roster.json`, roster);
  }

  age(path: string): void {
    fs.utimesSync(this.path(path), 0, 0);
  }

  look() {
    return this.run(`renewal/${this.role}.sh`, []);
  }

  /** Since the last call: each Unit, and who held the Lease then. */
  restarts(): string[] {
    const lines = this.lines("restarts").map((line) => line.trim());
    this.write("restarts");
    return lines;
  }

  leaf(path: string): X509Certificate {
    const [, data] = /client-certificate-data: (.*)/.exec(this.read(path)) ?? [];
    return new X509Certificate(data ? Buffer.from(data, "base64") : this.read(path));
  }

  /** What survey.sh says of renewals. */
  async facts(): Promise<string> {
    this.write(
      `keelson/units/scripts/good/files${this.root}/etc/systemd/system/keelson-renewal.service`,
    );
    const program = 'source "$KEELSON/bin/host/library.sh"; survey_renewal';
    return (await this.start(["-c", program]).outcome).output;
  }
}

export const test = base.extend<{ join: (name: string, role: string) => RenewingHost }>({
  join: async ({ host }, use) => {
    const hosts = [];
    await use((name, role) => hosts[hosts.push(new RenewingHost(name, role, host.root)) - 1]);
    for (const { root } of hosts) fs.rmSync(root, { recursive: true, force: true });
  },
});
