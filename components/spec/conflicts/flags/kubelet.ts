import type { Draft } from "../../draft.ts";
import type { Problem } from "../../problems.ts";
import { tlsVersions } from "./api-server.ts";
import { kubeletSections } from "./section.ts";

export function* checkKubeletFlags(draft: Draft): Generator<Problem> {
  const { cni, nodeMaskSize } = draft.network;
  // The range's first and last addresses and the gateway's are taken.
  const room = cni === "builtin" && nodeMaskSize ? 2 ** (32 - nodeMaskSize) - 3 : Infinity;
  for (const flags of kubeletSections(draft)) {
    yield* flags.keepOn({
      "enable-server": "logs, exec and metrics would fail",
      "register-node": "a new node would never join",
    });
    yield* flags.limitTo({ "cgroup-driver": ["systemd"], "tls-min-version": tlsVersions });
    if (flags.number("max-pods") > room) {
      yield flags.problem(
        "max-pods",
        `is more pods than a node has addresses for: network.nodeMaskSize is ${String(nodeMaskSize)}, which gives ${room}. Use at most ${room}.`,
      );
    }
  }
}
