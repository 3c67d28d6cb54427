import { receiveScript } from "../../../components/engine/unit/installer.ts";
import { readScript, surveyScript } from "../../../components/engine/unit/scripts.ts";
import { features } from "../../../stacks/features.ts";
import { paths } from "../../../components/spec/paths.ts";
import { answerProbe } from "./probe.ts";
import { answerSurvey } from "./survey.ts";

const installed = (name) => `${paths.scripts}/host/${name}\\.sh`;

/** What Keelson sends to a worker. `script` is how the input starts; `run` gets the rest. */
const commands = [
  {
    line: /^bash -s "\$SSH_CONNECTION"$/,
    script: surveyScript(features),
    run: answerSurvey,
  },
  {
    line: /^bash -s$/,
    script:
      readScript("engine/scripts/base.sh") + readScript("node-services/blocked-ports/probe.sh"),
    run: (_host, call) => answerProbe(call),
  },
  {
    line: /^bash -s (\w+)$/,
    script: receiveScript(),
    run: (host, installer, digest) => void host.installers.set(digest, installer),
  },
  {
    line: new RegExp(`^bash ${paths.keelson}/installers/(\\w+) (\\S+)$`),
    run: (host, settings, digest, claim) => host.installScripts(claim, digest, settings),
  },
  {
    line: new RegExp(`^bash ${installed("stage-credentials")} (\\S+) \\d+$`),
    run: (host, bundle, claim) => host.stageCredentials(claim, bundle),
  },
  {
    line: new RegExp(
      `^bash ${installed("unit")} (\\S+) (runtime|kubelet|balancer|pod-network)(?: (\\w+))?$`,
    ),
    run: (host, bundle, claim, name, fingerprint) =>
      host.applyUnit(claim, name, bundle, fingerprint),
  },
  {
    line: new RegExp(`^sh -c 'test ! -e (${installed("teardown")}) \\|\\| bash \\1 (\\S+)'$`),
    run: (host, _input, _script, claim) => host.tearDown(claim),
  },
];

/** Returns the command's output, if it has any, or throws its failure. */
export function runCommand(host, commandLine, input) {
  for (const { line, script = "", run } of commands) {
    const match = line.exec(commandLine.replace(/^sudo -n /, ""));
    if (match && input.startsWith(script)) {
      return run(host, input.slice(script.length), ...match.slice(1));
    }
  }
  throw new Error(`A light host does not know this command, or its script: ${commandLine}`);
}
