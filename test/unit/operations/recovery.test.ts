import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { secretbox } from "@noble/ciphers/salsa.js";
import { generateIdentity } from "age-encryption";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { readKeys } from "../../../components/operations/restore/read-keys.ts";
import { reencryptFile } from "../../../components/operations/restore/reencrypt.ts";
import { sealedTextsIn } from "../../../components/operations/restore/sealed-texts.ts";
import {
  checkRecoveryKey,
  openNewest,
  seal,
} from "../../../components/operations/restore/sealing.ts";
import {
  checkSnapshotRotation,
  compareRotation,
} from "../../../components/operations/restore/snapshot-stages.ts";
import { recoveryKey } from "../../fixtures/keys.ts";
import { snapshotWith } from "../../fixtures/snapshots.ts";
import { problemsWith, s3, specWith } from "../spec/stacks.ts";

const otherKey = await generateIdentity();
const folder = mkdtempSync(join(tmpdir(), "keelson-recovery-"));
afterAll(() => rmSync(folder, { recursive: true }));

const sealedOn = (day, key = recoveryKey) =>
  seal({ identity: `day ${day}` }, key, new Date(Date.UTC(2030, 0, day)));

describe("backup.recoveryKey", () => {
  test("is required with a bucket, and may be encrypted", () => {
    expect(problemsWith({ backup: { s3 } })).toEqual([
      expect.stringMatching(/^backup.recoveryKey: is missing.*`keelson recovery-key`/),
    ]);
    expect(problemsWith({ backup: { s3, recoveryKey: "" } })).toEqual([]);
  });

  test("may be a file of age-keygen, however it was saved", () => {
    const file = `\ufeff# created: 2030\r\n# public key: age1x\r\n${otherKey} \r\n\r\n${recoveryKey.toLowerCase()}\r\n`;
    expect(specWith({ backup: { recoveryKey: file } }).backup.recoveryKey).toBe(
      `${otherKey}\n${recoveryKey}`,
    );
  });

  test.each(["hunter2", recoveryKey.slice(0, -1), "# a comment"])(
    "%s is refused unquoted",
    (key) => {
      const problems = problemsWith({ backup: { recoveryKey: key } });
      expect(problems).toEqual([expect.stringContaining("is not a secret key of age")]);
      expect(problems.join()).not.toContain(key);
    },
  );

  test("with a typing error is refused unquoted", async () => {
    expect(await checkRecoveryKey(`${recoveryKey}\n${otherKey}`)).toEqual([]);
    const problems = await checkRecoveryKey(recoveryKey.replace("GFPY", "GFPQ"));
    expect(problems).toEqual([
      { path: "backup.recoveryKey", message: expect.stringContaining("wrong checksum") },
    ]);
    expect(JSON.stringify(problems)).not.toMatch(/GFP/i);
  });
});

describe("sealing", () => {
  test("uses the first key, and every key opens", async () => {
    const text = await sealedOn(1, `${otherKey}\n${recoveryKey}`);
    expect(await openNewest([text], recoveryKey)).toBeUndefined();
    expect((await openNewest([text], `${recoveryKey}\n${otherKey}`)).items).toEqual({
      identity: "day 1",
    });
  });

  test("prefers the newest text that is whole and the key's own", async () => {
    const torn = (await sealedOn(4)).replace(/\n.{20}(?=.*\n.*\n-----END)/, `\n${"A".repeat(20)}`);
    const texts = [await sealedOn(1), await sealedOn(3), torn, await sealedOn(5, otherKey), ""];
    texts.push(await sealedOn(2));
    expect((await openNewest(texts, recoveryKey)).items.identity).toBe("day 3");
  });
});

describe("a snapshot's sealed texts", () => {
  test("do not include others' files of age", async () => {
    const [ours, theirs] = [await sealedOn(1), await sealedOn(2)];
    const bytes = Buffer.concat([snapshotWith(ours, ours), Buffer.from(`/registry/a*${theirs}`)]);
    expect(await sealedTextsIn(Readable.from([bytes]))).toEqual([ours.trim()]);
  });

  test.each([6 << 20, 8 << 20])("are found across byte %i of a stream", async (edge) => {
    const text = await sealedOn(1);
    for (const shift of [0, 5, 100]) {
      const record = snapshotWith(text);
      const bytes = Buffer.alloc(9 << 20);
      record.copy(bytes, edge - shift - record.indexOf("/keelson/keys"));
      const chunks = Array.from({ length: 9 }, (_, at) => bytes.subarray(at << 20, (at + 1) << 20));
      expect(await sealedTextsIn(Readable.from(chunks))).toEqual([text.trim()]);
    }
  });
});

describe("a new stack's bucket", () => {
  const one = "00000000-0000-4000-8000-000000000001";
  const two = "restored-00000000-0000-4000-8000-000000000002";

  /** Lists one entry a page. */
  async function read(objects, snapshot, status = 200) {
    const server = createServer(({ url }, response) => {
      const { pathname, searchParams: query } = new URL(url, "http://bucket.invalid");
      if (status !== 200) return response.writeHead(status).end("<Message>Go away</Message>");
      if (!query.has("list-type"))
        return response.end(objects[pathname.replace("/backups/a/", "")]);
      const prefix = query.get("prefix");
      const below = Object.keys(objects).filter((path) => `a/${path}`.startsWith(prefix));
      const isTop = prefix === "a/";
      const entries = isTop ? [...new Set(below.map((path) => path.replace(/\/.*/, "/")))] : below;
      const at = Number(query.get("continuation-token")?.slice(3) ?? 0);
      const entry = entries[at] && `<${isTop ? "Prefix" : "Key"}>a/${entries[at]}</>`;
      const next = at + 1 < entries.length && `<NextContinuationToken>+/=${at + 1}</>`;
      return response.end([`<Prefix>${prefix}</>`, entry, next].filter(Boolean).join(""));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const { backup } = specWith({ backup: { recoveryKey, s3: { ...s3, prefix: "a" } } });
    const endpoint = `http://127.0.0.1:${server.address().port}`;
    return readKeys({ snapshot }, { ...backup, s3: { ...backup.s3, endpoint } });
  }

  test("has the snapshot in the folder of whichever cluster the key opens", async () => {
    const objects = {
      [`${one}/b.db`]: snapshotWith(await sealedOn(1, otherKey)),
      [`${two}/a.db`]: snapshotWith(await sealedOn(2)),
      [`${two}/b.db`]: snapshotWith(await sealedOn(3)),
      "photos/b.db": snapshotWith(await sealedOn(4)),
    };
    expect((await read(objects, "b.db")).items).toEqual({ identity: "day 3" });
    expect((await read(objects, "c.db")).message).toContain("The newest are a.db, b.db, b.db.");
    objects[`${one}/b.db`] = snapshotWith(await sealedOn(1));
    expect((await read(objects, "b.db")).message).toContain(`these: ${one}/b.db, ${two}/b.db`);
    expect((await read(objects, `${one}/b.db`)).items).toEqual({ identity: "day 1" });
    expect((await read(objects, `${two}/b.db`)).items).toEqual({ identity: "day 3" });
  });

  test("says why it has none", async () => {
    expect((await read({}, "a.db")).message).toContain("has no snapshots below its prefix");
    expect((await read({}, "a.db", 403)).message).toMatch(/answered 403: Go away.*restore.file/);
  });
});

test("Secrets under a retired key move to the active one, and no others", async () => {
  const [g1, g2, g3] = [1, 2, 3].map((number) => ({
    name: `g${number}`,
    secret: Buffer.alloc(32, number).toString("base64"),
  }));
  const box = ({ secret }, nonce) => secretbox(Buffer.from(secret, "base64"), nonce);
  const plain = Buffer.from("k8s\0\xff\n swordfish", "latin1");
  const stored = (key, nonce = Buffer.alloc(24, 7)) =>
    Buffer.concat([
      Buffer.from(`k8s:enc:secretbox:v1:${key.name}:`),
      nonce,
      box(key, nonce).seal(plain),
    ]).toString("base64");
  const [source, target] = [join(folder, "source"), join(folder, "target")];
  writeFileSync(source, `a ${stored(g1)}\nb ${stored(g2)}\nc ${stored({ ...g1, name: "g10" })}\n`);

  await reencryptFile(source, target, { sealed: [g2, g1], present: [g3, g2] });
  const text = readFileSync(target, "utf8");
  const nonce = Buffer.from(text.slice(2), "base64").subarray(24, 48);
  expect(text).toBe(`a ${stored(g3, nonce)}\n`);
  expect(nonce).not.toEqual(Buffer.alloc(24, 7));
});

test.each([
  // The stack file, the snapshot, and: a new stack's refusals and warnings, and an old one's refusals.
  ["2:switch", "2:trust", [0, 0, 0]],
  ["2:trust", "", [0, 0, 0]],
  ["2:retire", "", [0, 1, 0]],
  ["1:retire", "2:switch", [1, 0, 0]],
  ["1:retire", "2:retire", [1, 0, 1]],
  ["2:switch", "3:trust", [1, 0, 1]],
])("a CA at %s meets a snapshot at %j", (wanted, was, counts) => {
  const [generation, stage] = wanted.split(":");
  const spec = specWith({ rotation: { ca: { generation, stage } } });
  const sealed = was && `ca:${was}`;
  const { problems, warnings } = compareRotation(spec, sealed);
  expect(
    [problems, warnings, checkSnapshotRotation(spec, sealed)].map((all) => all.length),
  ).toEqual(counts);
});
