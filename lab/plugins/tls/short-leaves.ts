// The provider counts whole hours, and lab hosts share the machine's clock. So a test that needs
// expired certificates sets KEELSON_LAB_LEAF_SECONDS, and waits.
import { sign, X509Certificate } from "node:crypto";
import type { Properties } from "../provider/properties.ts";
import { encode, memberOf, membersOf } from "./der.ts";

const BIT_STRING = 0x03;
const UTC_TIME = 0x17;
const SEQUENCE = 0x30;
/** After the version, the serial number, the algorithm and the issuer. */
const VALIDITY = 4;

/** What the provider signs with, by encoded object identifier. */
const HASHES: Record<string, string | null> = {
  "06092a864886f70d01010b": "sha256", // RSA
  "06082a8648ce3d040302": "sha256", // ECDSA
  "06082a8648ce3d040303": "sha384",
  "06082a8648ce3d040304": "sha512",
  "06032b6570": null, // Ed25519
};

/**
 * The state of a new LocallySignedCert, ending `seconds` after `now` unless it is a CA's. The
 * provider plans from `validityEndTime`, so in a window of an hour or more it is due at once.
 */
export function shortenLeaf(state: Properties, seconds: string | undefined, now: Date): Properties {
  if (!seconds || state.isCaCertificate === true) return state;
  if (!/^[1-9]\d{0,7}$/.test(seconds)) {
    throw new Error(
      `KEELSON_LAB_LEAF_SECONDS is "${seconds}". Set it to 1 to 99999999, or unset it.`,
    );
  }
  const end = new Date(now.getTime() + Number(seconds) * 1000);
  const validityEndTime = end.toISOString().replace(/\.\d+/, "");
  const certPem = endingAt(
    validityEndTime,
    state.certPem as string,
    state.caPrivateKeyPem as string,
  );
  return { ...state, certPem, validityEndTime };
}

function endingAt(time: string, pem: string, caKeyPem: string): string {
  const { raw } = new X509Certificate(pem);
  const [body, algorithm] = [memberOf(raw, 0), memberOf(raw, 1)];
  const hash = HASHES[memberOf(algorithm, 0).toString("hex")];
  if (hash === undefined) throw new Error("The lab cannot sign with this CA's algorithm.");

  const notBefore = memberOf(memberOf(body, VALIDITY), 0);
  const notAfter = encode(UTC_TIME, Buffer.from(time.slice(2).replace(/[-T:]/g, "")));
  const validity = encode(SEQUENCE, notBefore, notAfter);
  const signed = encode(SEQUENCE, ...membersOf(body).with(VALIDITY, validity));
  const signature = encode(BIT_STRING, Buffer.of(0), sign(hash, signed, caKeyPem));
  return new X509Certificate(encode(SEQUENCE, signed, algorithm, signature)).toString();
}
