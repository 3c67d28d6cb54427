/** Keeps the score. Nothing counts until `start`. */
export class Tally {
  report = {
    seconds: 0,
    requests: 0,
    serviceRequests: 0,
    failures: [],
    retried: 0,
    resent: 0,
    relists: 0,
    // These two stay null if they could not be checked.
    lostWrites: null,
    missedEvents: null,
    slowestMs: 0,
    slowestServiceMs: 0,
  };
  /** The kinds of request that have succeeded at least once. */
  working = new Set();
  /** Explains a warm-up that does not end. */
  lastErrors = {};
  #startedAt;
  #inFlight = new Set();

  get #isCounting() {
    return this.#startedAt !== undefined;
  }

  start() {
    this.#startedAt = performance.now();
  }

  async stop() {
    if (this.#isCounting) this.report.seconds = (performance.now() - this.#startedAt) / 1000;
    await Promise.all(this.#inFlight);
  }

  count(field) {
    if (this.#isCounting) this.report[field]++;
  }

  fail(kind, { message }, { counts = this.#isCounting, ms } = {}) {
    this.lastErrors[kind] = message;
    if (counts) this.report.failures.push({ at: Date.now(), kind, error: message, ms });
  }

  /** Starts a request without waiting for it. It counts if it begins after `start`. */
  launch(kind, request) {
    const [total, slowest] =
      kind === "service" ? ["serviceRequests", "slowestServiceMs"] : ["requests", "slowestMs"];
    const [counts, began] = [this.#isCounting, performance.now()];
    const elapsed = () => Math.round(performance.now() - began);
    this.count(total);
    const done = request()
      .then(
        () => this.working.add(kind),
        (error) => this.fail(kind, error, { counts, ms: elapsed() }),
      )
      .then(() => {
        if (counts) this.report[slowest] = Math.max(this.report[slowest], elapsed());
        this.#inFlight.delete(done);
      });
    this.#inFlight.add(done);
  }
}
