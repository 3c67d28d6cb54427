import { asMap, type Check, type Draft, soundFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { networkFields } from "../schema/network.ts";
import { flags } from "../schema/flags.ts";

export const bootstrapChecks: Check[] = [uselessTokens];

function* uselessTokens({ written }: Draft): Generator<Problem> {
  if (Object.keys(asMap(written.bootstrapTokens)).length === 0) return;
  const { cni } = soundFields({ cni: networkFields.cni }, written.network);
  if (cni === "builtin") {
    yield problemAt(
      ["bootstrapTokens"],
      "the built-in pod network is installed over SSH, so a machine that joins with a token would have none. List the machine under nodes, or use network.cni: none with a CNI add-on.",
    );
  }
  const { extraArgs } = soundFields({ extraArgs: flags({}) }, written.apiServer);
  // Go's spellings of false.
  if (/^(0|f|false)$/i.test(String(extraArgs?.["enable-bootstrap-token-auth"]))) {
    yield problemAt(
      ["bootstrapTokens"],
      "no API server would accept them, since apiServer.extraArgs turns enable-bootstrap-token-auth off. Remove that flag, or the tokens.",
    );
  }
}
