import { sleepUntil, systemClock } from '../../common/clock.ts';
import { MILLISECOND, type Nanos, SECOND, shorter } from '../../common/duration.ts';
import type { Notifier } from '../../common/notifier.ts';
import { signalBit, SIGNALS } from '../../common/signals.ts';
import { codeOf } from '../../system/errors.ts';
import { isStopSignal } from '../../system/interrupts.ts';
import type { ProcessInfo } from '../../system/procfs.ts';
import { signalName } from '../../system/signal-names.ts';
import { identityOf, type ProcessTree } from './process-tree.ts';

type Process = Pick<ProcessInfo, 'pid' | 'name'>;

const LONGEST_POLL = 50n * MILLISECOND;
const EXPLAIN_WAIT_AFTER = 5n * SECOND;

export const describeProcess = ({ pid, name }: Process): string => `process ${pid} (${name})`;

/** Signals the processes of one command, and waits for them to go. */
export class Terminator {
  readonly #tree: ProcessTree;
  readonly #notifier: Notifier;
  /** Those that have had a signal to end, by identity. */
  readonly #signalled = new Set<string>();
  /** Those that belong to another user, by pid. */
  readonly #refused = new Set<number>();
  /** Those that went to the whole process group, and that `passOn` has yet to be called for. */
  #groupSignals = 0n;

  constructor(tree: ProcessTree, notifier: Notifier) {
    this.#tree = tree;
    this.#notifier = notifier;
  }

  /** Returns false if that is not permitted. */
  #send(pid: number, signal: number): boolean {
    try {
      process.kill(pid, signal);
    } catch (error) {
      // Otherwise it has just ended.
      if (codeOf(error) === 'EPERM') this.#refused.add(pid);
    }
    return !this.#refused.has(pid);
  }

  #askToEnd(member: ProcessInfo, signal: number): void {
    this.#send(member.pid, signal);
    // A stopped process cannot act on a signal.
    this.#send(member.pid, SIGNALS.SIGCONT);
    this.#noteSignal(member, signal);
  }

  #noteSignal(member: ProcessInfo, signal: number): void {
    // One that ignores it, as a shell's background jobs do SIGINT, is still due a SIGTERM.
    const isIgnored = signal !== SIGNALS.SIGTERM && (member.ignoredSignals & signalBit(signal)) !== 0n;
    if (!isIgnored) this.#signalled.add(identityOf(member));
  }

  /** Lists the members, and sends SIGTERM to those whose parent has gone. The others are left to their parent. */
  #endOrphans(): ProcessInfo[] {
    const members = this.#tree.list();
    const running = new Set(members.map(({ pid }) => pid));
    for (const member of members) {
      const isOrphan = !running.has(member.parent) && member.pid !== this.#tree.command.pid;
      if (isOrphan && !this.#signalled.has(identityOf(member))) this.#askToEnd(member, SIGNALS.SIGTERM);
    }
    return members;
  }

  async #poll(isDone: () => boolean, abort = new AbortController().signal): Promise<void> {
    for (let pause = MILLISECOND; !abort.aborted && !isDone(); pause = shorter(2n * pause, LONGEST_POLL)) {
      await sleepUntil(systemClock, systemClock.now() + pause, abort);
    }
  }

  #reportRefusal(member: Process, consequence: string): void {
    this.#notifier.warn(`cannot signal ${describeProcess(member)}, which belongs to another user; ${consequence}`);
  }

  /** Passes a signal from outside to the command alone, unless it has had it along with the whole process group. */
  async passOn(signal: number): Promise<void> {
    const { command } = this.#tree;
    const members = this.#tree.list();
    const seen = (await command.takeGroupSignals()) | this.#groupSignals;
    this.#groupSignals = seen & ~signalBit(signal);
    const groupGotIt = (seen & signalBit(signal)) !== 0n;
    const reached = groupGotIt ? members.filter(({ group }) => group === this.#tree.ownGroup) : [];
    if (isStopSignal(signal)) for (const member of reached) this.#noteSignal(member, signal);
    // One that /proc does not show is taken to have stayed in the group.
    const listed = members.find(({ pid }) => pid === command.pid);
    if (!command.isRunning || (listed ? reached.includes(listed) : groupGotIt)) return;
    if (this.#send(command.pid, signal)) {
      if (isStopSignal(signal)) this.#send(command.pid, SIGNALS.SIGCONT);
    } else {
      const name = listed?.name ?? 'the command';
      this.#reportRefusal({ pid: command.pid, name }, `it did not get ${signalName(signal)}`);
    }
  }

  /** Makes `endLeftovers` signal them again. */
  forgetSignals(): void {
    this.#signalled.clear();
  }

  /** Ends what the command has left running, parents first, and waits as long as that takes. */
  async endLeftovers(abort: AbortSignal): Promise<void> {
    let explainAt: Nanos | undefined = systemClock.now() + EXPLAIN_WAIT_AFTER;
    let members: ProcessInfo[] = [];
    await this.#poll(() => {
      members = this.#endOrphans();
      // The oldest is named. Its children may have lower pids, since those wrap around.
      const awaited = members.toSorted((a, b) => a.started - b.started).find(({ pid }) => this.#send(pid, 0));
      if (awaited && explainAt !== undefined && systemClock.now() >= explainAt) {
        explainAt = undefined;
        this.#notifier.note(
          `waiting for ${describeProcess(awaited)}, which the command left running; --kill-after limits this`,
        );
      }
      return !awaited;
    }, abort);
    if (!abort.aborted) for (const member of members) this.#reportRefusal(member, 'it is left running');
  }

  /** Signals every process, and kills those that outstay `killAfter`. Resolves to whether all have gone. */
  async endAll(signal: number, killAfter: Nanos): Promise<boolean> {
    const killAt = systemClock.now() + killAfter;
    const { command } = this.#tree;
    const first = this.#tree.list();
    for (const member of first) this.#askToEnd(member, signal);
    // /proc may hide a command that runs as another user.
    const orCommand = (members: readonly Process[]): readonly Process[] =>
      members.length === 0 && command.isRunning ? [{ pid: command.pid, name: 'the command' }] : members;
    let left: readonly Process[] = [];
    await this.#poll(() => {
      left = orCommand(this.#endOrphans());
      const isOverdue = systemClock.now() >= killAt;
      return (
        left.length === 0 || (isOverdue && left.filter(({ pid }) => this.#send(pid, SIGNALS.SIGKILL)).length === 0)
      );
    });
    for (const member of left) this.#reportRefusal(member, 'it is left running');
    return left.length === 0;
  }
}
