import * as pulumi from "@pulumi/pulumi";
import { refusal } from "../../../engine/pulumi/refusal.ts";
import { HookError } from "./error.ts";
import type { Step } from "./plan.ts";
import { redact } from "./redact.ts";

/** Prefixes every message about one add-on's hooks with the add-on's path, and redacts secrets. */
export class Reporter {
  readonly secrets: Set<string>;
  readonly #path: string;
  readonly #resource: pulumi.Resource;

  constructor(addon: string, secrets: readonly string[], resource: pulumi.Resource) {
    this.secrets = new Set(secrets);
    this.#path = `addons.${addon}.chart`;
    this.#resource = resource;
  }

  readonly say = (text: string): Promise<void> => pulumi.log.info(this.#line(text), this.#resource);

  async guard<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof HookError)) throw error;
      throw refusal(this.#line(error.message));
    }
  }

  /** Logs the step's notes and hooks, and returns the step with `run` wrapped in `guard`. */
  async announce(step: Step | undefined): Promise<Step | undefined> {
    if (!step) return undefined;
    for (const note of step.notes) await pulumi.log.warn(this.#line(note), this.#resource);
    if (pulumi.runtime.isDryRun() && step.hooks.length > 0) {
      await this.say(["pulumi up runs these hooks, in order:", ...step.hooks].join("\n  "));
    }
    // The state keeps the hooks' names.
    const hooks = step.hooks.map((hook) => redact(hook, [...this.secrets]));
    return { ...step, hooks, run: () => this.guard(step.run) };
  }

  #line(text: string): string {
    return `${this.#path}: ${redact(text, [...this.secrets])}`;
  }
}
