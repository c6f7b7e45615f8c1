import { closeSync, openSync } from 'node:fs';
import { unlessRefused } from '../errors.ts';
import { processInfo } from '../procfs.ts';
import type { SystemCalls } from './system-calls.ts';

/**
 * An interactive shell takes the terminal for a process group of its own. When it stops, as on `suspend`, the caller's
 * shell knows nothing of that and waits for ever, unless retryctl stops too.
 */
export class SuspendFollower {
  /** The group that has had the terminal. After `bg` it stops again, at its first read. */
  #ownerOfTerminal: number | undefined;

  constructor(readonly calls: SystemCalls) {}

  /** Stops retryctl along with such a command, and resumes the command when retryctl is resumed. */
  followStop(pid: number): void {
    const [command, own] = [processInfo(pid), processInfo(process.pid)];
    if (!command || !own || command.group === own.group) return;
    if (command.group === own.foregroundGroup) this.#ownerOfTerminal = command.group;
    if (command.group !== this.#ownerOfTerminal) return;
    // This returns on SIGCONT, or at once if there is no shell to send one.
    process.kill(process.pid, 'SIGTSTP');
    unlessRefused(() => {
      const terminal = openSync('/dev/tty', 'r');
      if (processInfo(process.pid)?.foregroundGroup === own.group) this.calls.giveTerminal(terminal, command.group);
      closeSync(terminal);
    });
    unlessRefused(() => process.kill(-command.group, 'SIGCONT'));
  }
}
