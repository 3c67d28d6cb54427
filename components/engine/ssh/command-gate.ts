// Decides when a command may go to the plugin, which has no bound but Pulumi's --parallel.
import type { NodeSpec } from "../../spec/index.ts";

const commandsInAll = 64;
// sshd starts to drop logins at ten, and the program and the tunnel have one each.
const loginsAtOneBastion = 8;
// The plugin does not say when it has logged in. By then it has, so a drain holds up no other login.
const loginTime = 5000;

interface Command {
  readonly bastion: string | undefined;
  readonly start: () => void;
}

export class CommandGate {
  readonly #waiting: Record<NodeSpec["role"], Set<Command>> = {
    "control-plane": new Set(),
    worker: new Set(),
  };
  readonly #running = new Set<Command>();
  readonly #loggingIn = new Set<Command>();

  /** Waits for a command's turn. Gives the function to call when that command has ended. */
  async enter({ role, ssh: { bastion } }: NodeSpec): Promise<() => void> {
    const { promise: turn, resolve: start }: PromiseWithResolvers<void> = Promise.withResolvers();
    const command = { bastion: bastion && `${bastion.host}:${bastion.port}`, start };
    this.#waiting[role].add(command);
    this.#admit();
    await turn;

    const endLogin = (): void => {
      this.#loggingIn.delete(command);
      this.#admit();
    };
    const login = setTimeout(endLogin, loginTime).unref();
    return () => {
      clearTimeout(login);
      this.#running.delete(command);
      endLogin();
    };
  }

  /** Control-plane hosts' commands wait for each other there, so they must never wait here for a command's end. */
  #admit(): void {
    this.#admitFrom(this.#waiting["control-plane"], Infinity);
    this.#admitFrom(this.#waiting.worker, commandsInAll);
  }

  #admitFrom(queue: Set<Command>, bound: number): void {
    for (const command of queue) {
      if (this.#running.size >= bound) return;
      if (this.#loginsAt(command.bastion) >= loginsAtOneBastion) continue;
      queue.delete(command);
      this.#running.add(command);
      if (command.bastion !== undefined) this.#loggingIn.add(command);
      command.start();
    }
  }

  #loginsAt(bastion: string | undefined): number {
    return [...this.#loggingIn].filter((command) => command.bastion === bastion).length;
  }
}
