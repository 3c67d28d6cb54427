import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { constants } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test, vi } from "vitest";
import { startLoadClient } from "../../lab/support/load-process.ts";
import { FakeApiServer } from "./fake-api-server.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-load-"));
const kubeconfig = join(folder, "kubeconfig");
const cluster = { "certificate-authority-data": "" };
const user = { "client-certificate-data": "", "client-key-data": "" };
writeFileSync(kubeconfig, JSON.stringify({ clusters: [{ cluster }], users: [{ user }] }));
afterAll(() => rmSync(folder, { recursive: true }));

const until = (check) => vi.waitUntil(check, { timeout: 30_000 });

async function reportAfter(disturb, options = []) {
  const server = new FakeApiServer();
  const args = [kubeconfig, "--server", await server.start(), ...options];
  try {
    const stop = await startLoadClient(args, ([program, ...rest]) => spawn(program, rest));
    // Faults must strike requests that began after the warm-up.
    await strike(server, "PATCH", (_, serve) => serve());
    await strike(server, "PATCH", (_, serve) => serve());
    await disturb(server);
    await sleep(700);
    const report = await stop();
    expect(server.maps.size).toBe(0);
    return report;
  } finally {
    server.stop();
  }
}

function strike(server, method, fault) {
  server.next[method] = fault;
  return until(() => !server.next[method]);
}

function answer(headers, body = "") {
  return (stream) => {
    stream.resume().respond(headers);
    stream.end(body);
  };
}

const clean = { failures: [], lostWrites: 0, missedEvents: 0 };
const failure = (kind, error = /./) => ({ kind, error: expect.stringMatching(error) });

describe.concurrent("the load client counts", () => {
  test("a 500 and a stale read, and retries neither", async () => {
    const report = await reportAfter(async (server) => {
      await strike(server, "PATCH", answer({ ":status": 500 }));
      await strike(server, "GET", answer({ ":status": 200 }, "{}"));
    });
    const failures = [failure("write", /^500/), failure("read", /stale/)];
    expect(report).toMatchObject({ ...clean, failures, retried: 0 });
  });

  test.for([false, true])("a reset connection (after a GOAWAY: %s)", async (goesAway) => {
    const report = await reportAfter((server) =>
      strike(server, "PATCH", async ({ session }) => {
        if (goesAway) session.goaway();
        await sleep(100);
        server.reset();
      }),
    );
    expect(report.failures.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(["write", "watch"]),
    );
    expect(report).toMatchObject({ lostWrites: 0, missedEvents: 0 });
  });

  test("a lost write", async () => {
    const report = await reportAfter((server) => {
      const [first] = server.maps.values();
      delete first.data.w0;
    });
    expect(report).toMatchObject({ ...clean, lostWrites: 1 });
  });

  test("a missed event, though later ones repeat its key", async () => {
    const report = await reportAfter(async (server) => {
      server.dropsNextEvent = true;
      await until(() => !server.dropsNextEvent);
    });
    expect(report).toMatchObject({ ...clean, missedEvents: 1 });
  });

  test("a Service call that is cut off", async () => {
    let drops = false;
    const service = createServer((_, response) => {
      if (drops) response.destroy();
      else response.end("web");
      drops = false;
    });
    await once(service.listen(0, "127.0.0.1"), "listening");
    const report = await reportAfter(() => {
      drops = true;
      return until(() => !drops);
    }, ["--service", `http://127.0.0.1:${service.address().port}/`]).finally(() => service.close());
    expect(report).toMatchObject({ ...clean, failures: [failure("service")] });
    expect(report.serviceRequests).toBeGreaterThan(1);
  });
});

describe.concurrent("the load client does not count", () => {
  test("a 429 with Retry-After, whose wait is part of the latency", async () => {
    const busy = answer({ ":status": 429, "retry-after": "1" });
    const report = await reportAfter((server) => strike(server, "PATCH", busy));
    expect(report).toMatchObject({ ...clean, retried: 1, resent: 0 });
    expect(report.slowestMs).toBeGreaterThan(990);
  });

  test("a graceful GOAWAY, while a request finishes on the old session", async () => {
    const report = await reportAfter(async (server) => {
      await strike(server, "PATCH", (stream, serve) => {
        stream.session.goaway();
        setTimeout(serve, 200);
      });
      await until(() => server.sockets.size === 2);
      server.endWatches();
    });
    expect(report).toMatchObject({ ...clean, retried: 0, relists: 0 });
  });

  test("a stream that was refused, or is beyond a GOAWAY", async () => {
    const { NGHTTP2_NO_ERROR, NGHTTP2_REFUSED_STREAM } = constants;
    const report = await reportAfter(async (server) => {
      await strike(server, "PATCH", (stream) => stream.close(NGHTTP2_REFUSED_STREAM));
      await sleep(200);
      await strike(server, "PATCH", ({ session, id }) => session.goaway(NGHTTP2_NO_ERROR, id - 2));
    });
    expect(report).toMatchObject({ ...clean, retried: 0 });
    expect(report.resent).toBeGreaterThanOrEqual(2);
  });

  test("a watch that has expired", async () => {
    const gone = { type: "ERROR", object: { code: 410, message: "too old" } };
    const report = await reportAfter((server) => server.endWatches(gone));
    expect(report).toMatchObject({ ...clean, relists: 1 });
  });
});
