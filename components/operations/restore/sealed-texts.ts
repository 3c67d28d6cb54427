// Finds the sealed keys in a snapshot's bytes, since a new stack needs them before any host has etcd.
// etcd stores each revision in one piece: the key, a few numbers, and the value.

/** As host/sealed-keys.sh names it. */
const etcdKey = "/keelson/keys";
const record = new RegExp(
  `^${etcdKey}.{1,48}?(-----BEGIN AGE ENCRYPTED FILE-----[\\s\\w+/=]+-----END AGE ENCRYPTED FILE-----)`,
  "s",
);
// etcd takes no larger value by default.
const longestRecord = 2 << 20;

/** Each different text. Earlier revisions are among them, and may be partly overwritten. */
export async function sealedTextsIn(chunks: AsyncIterable<Buffer>): Promise<string[]> {
  const texts = new Set<string>();
  const scan = (bytes: Buffer, until: number): void => {
    let at = bytes.indexOf(etcdKey);
    while (at >= 0 && at < until) {
      const [, text] = record.exec(bytes.toString("latin1", at, at + longestRecord)) ?? [];
      if (text !== undefined) texts.add(text);
      at = bytes.indexOf(etcdKey, at + 1);
    }
  };

  let pending: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    pending.push(chunk);
    size += chunk.length;
    if (size < 4 * longestRecord) continue;
    const bytes = Buffer.concat(pending);
    // A record that starts in the last part may end in the next chunk.
    scan(bytes, size - longestRecord);
    pending = [bytes.subarray(-longestRecord)];
    size = longestRecord;
  }
  scan(Buffer.concat(pending), size);
  return [...texts];
}
