import { asMap, type Draft, flagsIn } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";

export function* checkBootstrapTokens({ written, network }: Draft): Generator<Problem> {
  if (Object.keys(asMap(written.bootstrapTokens)).length === 0) return;
  if (network.cni === "builtin") {
    yield problemAt(
      ["bootstrapTokens"],
      "the built-in pod network is installed over SSH, so a machine that joins with a token would have none. List the machine under nodes, or use network.cni: none with a CNI add-on.",
    );
  }
  // Go's spellings of false.
  if (/^(0|f|false)$/i.test(String(flagsIn(written.apiServer)["enable-bootstrap-token-auth"]))) {
    yield problemAt(
      ["bootstrapTokens"],
      "no API server would accept them, since apiServer.extraArgs turns enable-bootstrap-token-auth off. Remove that flag, or the tokens.",
    );
  }
}
