// What a server presents and accepts, seen on a new connection.
import { X509Certificate } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

export const certificatesIn = (text) =>
  (text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
    (pem) => new X509Certificate(pem),
  );

/** The exit code says nothing: etcd hangs up on a client without a certificate, but only after. */
export async function servedCertificate(stack, address) {
  const { stdout, stderr } = await stack.run(["openssl", "s_client", "-connect", address]);
  const [certificate] = certificatesIn(stdout);
  expect(certificate, `${address} sent no certificate. ${stderr}`).toBeDefined();
  return certificate;
}

/**
 * The HTTP status, or else curl's complaint. The server must verify under `ca` alone. That, `cert`
 * and `key` are PEM text.
 */
export async function answerTo(stack, url, { ca, cert, key, headers = [] }) {
  const folder = mkdtempSync(join(stack.folder, "probe-"));
  const files = Object.entries({ cacert: ca, cert, key }).filter(([, pem]) => pem);
  for (const [name, pem] of files) writeFileSync(join(folder, name), `${pem}\n`, { mode: 0o600 });
  const { code, stdout, stderr } = await stack.run(
    [
      ...["curl", "--silent", "--show-error", "--noproxy", "*", "--http1.1", "--max-time", "20"],
      ...files.flatMap(([name]) => [`--${name}`, join(folder, name)]),
      ...["--header", "@-", "--output", "/dev/null", "--write-out", "%{http_code}", url],
    ],
    { input: headers.join("\n") },
  );
  return code === 0 ? Number(stdout) : stderr.trim();
}

/** The TLS alert, or the reset that overtakes it. Not 7 or 60: no server, or one not trusted. */
export const refusedHandshake = /^curl: \((35|52|55|56)\)/;
