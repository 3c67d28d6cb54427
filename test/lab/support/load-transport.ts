import { connect, constants } from "node:http2";

/** HTTP/2 as Go's transport speaks it: one shared session, replaced once it stops taking streams. */
export class Transport {
  #current;

  constructor(server, tls) {
    this.server = server;
    this.tls = tls;
  }

  #connection() {
    const { session, lastStreamId } = this.#current ?? {};
    if (session && !session.closed && !session.destroyed && lastStreamId === undefined) {
      return this.#current;
    }
    const connection = { session: connect(this.server, this.tls) };
    connection.session
      .on("goaway", (_code, id) => (connection.lastStreamId = id))
      .on("error", () => undefined); // Each of its streams reports it.
    return (this.#current = connection);
  }

  /**
   * One attempt. Resolves when the answer is complete, or to `{ unprocessed: true }` if the server
   * provably ignored the request. With `stream`, a 200's body goes there as it arrives.
   */
  send({ method = "GET", path, type, body, stream: receiver }, signal) {
    signal.throwIfAborted();
    const connection = this.#connection();
    const headers = { ":method": method, ":path": path, ...(type && { "content-type": type }) };
    const stream = connection.session.request(headers, { endStream: !body });
    if (body) stream.end(JSON.stringify(body));

    const { promise, resolve, reject } = Promise.withResolvers();
    const answer = { text: "" };
    let cause;
    const abort = () => {
      reject(signal.reason);
      stream.close(constants.NGHTTP2_CANCEL);
    };
    const isStreaming = () => receiver && answer.status === 200;
    signal.addEventListener("abort", abort);
    stream
      .setEncoding("utf8")
      .on("response", (headers) => {
        Object.assign(answer, { status: headers[":status"], retryAfter: headers["retry-after"] });
        if (isStreaming()) receiver.open();
      })
      .on("data", (text) => (isStreaming() ? receiver.write(text) : (answer.text += text)))
      .on("end", () => {
        // Node also ends a stream that was cut off, at times without an error.
        if (answer.status && !stream.destroyed && !stream.rstCode) resolve(answer);
      })
      .on("error", (error) => (cause = error))
      .on("close", () => {
        signal.removeEventListener("abort", abort);
        const wasIgnored =
          stream.rstCode === constants.NGHTTP2_REFUSED_STREAM ||
          (stream.id ?? Infinity) > connection.lastStreamId;
        if (wasIgnored && !answer.status) resolve({ unprocessed: true });
        else reject(cause ?? new Error(`The stream was cut off (code ${stream.rstCode}).`));
      });
    return promise;
  }
}
