// As much of DER as it takes to swap one field of a certificate.

/** The tag, the length and the content. */
export function encode(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const digits = [];
  for (let rest = content.length; rest > 0; rest >>= 8) digits.unshift(rest & 0xff);
  const length = content.length < 0x80 ? [content.length] : [0x80 | digits.length, ...digits];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

/** The members of a SEQUENCE, each with its own tag and length. */
export function membersOf(sequence: Buffer): Buffer[] {
  const members = [];
  for (let rest = sequence.subarray(extentOf(sequence).start); rest.length > 0;) {
    const { end } = extentOf(rest);
    members.push(rest.subarray(0, end));
    rest = rest.subarray(end);
  }
  return members;
}

export function memberOf(sequence: Buffer, index: number): Buffer {
  const member = membersOf(sequence)[index];
  if (!member) throw new Error(`The DER sequence has no member ${index}.`);
  return member;
}

/** Where the content of the first value lies. */
function extentOf(bytes: Buffer): { start: number; end: number } {
  const first = bytes.readUInt8(1);
  if (first < 0x80) return { start: 2, end: 2 + first };
  const digits = first - 0x80;
  return { start: 2 + digits, end: 2 + digits + bytes.readUIntBE(2, digits) };
}
