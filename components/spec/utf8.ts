/** Makes the error from a message that follows the file's name. */
type Refusal = (message: string) => Error;

/** Turns a user's file into text, without its byte order mark. */
export function decodeUtf8(bytes: Uint8Array, refusal: Refusal): string {
  return utf8Decoder(refusal)(bytes, { stream: false });
}

/** For input that may be too long for one string. */
export async function* decodeUtf8Stream(
  chunks: AsyncIterable<Uint8Array>,
  refusal: Refusal,
): AsyncGenerator<string> {
  const decode = utf8Decoder(refusal);
  for await (const chunk of chunks) yield decode(chunk, { stream: true });
  yield decode(new Uint8Array(), { stream: false });
}

function utf8Decoder(
  refusal: Refusal,
): (bytes: Uint8Array, options: { stream: boolean }) => string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return (bytes, options) => {
    let text: string;
    try {
      text = decoder.decode(bytes, options);
    } catch {
      throw refusal("is not UTF-8 text. Save it as UTF-8, with an editor or with iconv.");
    }
    // The decoder takes ASCII text in UTF-16 for UTF-8 with a NUL beside each character.
    if (!text.includes("\0")) return text;
    throw refusal(
      "is not UTF-8 text, but binary or UTF-16 without a byte order mark. Save it as UTF-8.",
    );
  };
}
