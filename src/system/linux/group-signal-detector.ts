import { closeSync } from 'node:fs';
import { signalBit, SIGNALS } from '../../common/signals.ts';
import type { Argv, ChildExit } from '../child.ts';
import { unlessRefused } from '../errors.ts';
import { STDERR, STDIN, STDOUT } from '../output.ts';
import { pendingSignalsOf } from '../procfs.ts';
import type { ExitCollector } from './exit-collector.ts';
import { Spawner } from './posix-spawn.ts';
import type { SystemCalls } from './system-calls.ts';

export interface Watcher {
  /** The signals that have gone to the whole process group. The detector adds to them. */
  groupSignals: bigint;
}

interface Cat {
  readonly pid: number;
  readonly input: number;
  readonly exited: Promise<ChildExit>;
}

/**
 * A `cat` that blocks every signal, so that those sent to the process group show as pending in it. One serves all the
 * commands, for as long as any is watching. Where pending signals do not show, it blocks none, and dies of the first.
 */
export class GroupSignalDetector {
  readonly #showsPending = pendingSignalsOf(process.pid) !== undefined;
  readonly #spawner: Spawner;
  readonly #watchers = new Set<Watcher>();
  #cat: Cat | undefined;
  #told: Promise<void> | undefined;
  #isKept = false;

  constructor(
    readonly calls: SystemCalls,
    readonly collector: ExitCollector,
  ) {
    const blockedSignals = this.#showsPending ? -1n : 0n;
    const state = { environment: () => [], ignoredSignals: 0n, blockedSignals, openFileLimit: undefined };
    this.#spawner = new Spawner(calls, state);
  }

  #start(): Cat {
    const { read, write } = this.calls.pipe();
    try {
      const descriptors = new Map<number, number | null>([[STDIN, read]]).set(STDOUT, null).set(STDERR, null);
      const argv: Argv = this.#showsPending ? ['cat'] : ['/bin/sh', '-c', 'ulimit -c 0; exec cat'];
      const pid = this.#spawner.spawn({ argv, variables: [], descriptors });
      return { pid, input: write, exited: this.collector.watch(pid) };
    } catch (error) {
      closeSync(write);
      throw error;
    } finally {
      closeSync(read);
    }
  }

  /** Resolves to the signal that had killed it, as a set. */
  async #stop(): Promise<bigint> {
    if (!this.#cat) return 0n;
    const { pid, input, exited } = this.#cat;
    this.#cat = undefined;
    closeSync(input);
    // It may have been stopped along with the group.
    if (this.collector.isWatching(pid)) process.kill(pid, this.#showsPending ? SIGNALS.SIGKILL : SIGNALS.SIGCONT);
    const { signal } = await exited;
    return signal && !this.#showsPending ? signalBit(signal) : 0n;
  }

  /** Tells those who are watching now of the signals that have come. */
  async update(): Promise<void> {
    const watchers = [...this.#watchers];
    const pending = this.#cat ? pendingSignalsOf(this.#cat.pid) : 0n;
    for (const watcher of watchers) watcher.groupSignals |= pending ?? 0n;
    // A pending signal cannot be cleared, and one that is killing it shows only in its status.
    if (pending !== 0n) {
      const told = this.#stop().then((fatal) => watchers.forEach((watcher) => (watcher.groupSignals |= fatal)));
      if (pending === undefined) this.#told = Promise.all([this.#told, told]).then(() => {});
    }
    if (watchers.length > 0) this.#cat ??= unlessRefused(() => this.#start());
    await this.#told;
  }

  add(watcher: Watcher): void {
    // It may not have had the signals that came before.
    if (this.#showsPending || (this.#cat && !this.collector.isWatching(this.#cat.pid))) void this.update();
    this.#watchers.add(watcher);
    this.#cat ??= unlessRefused(() => this.#start());
  }

  async remove(watcher?: Watcher): Promise<void> {
    if (watcher) this.#watchers.delete(watcher);
    if (this.#watchers.size === 0 && !this.#isKept) await this.#stop();
  }

  /** Keeps the `cat` even while no one is watching, as more commands are to come. */
  async keepDuring<T>(work: () => Promise<T>): Promise<T> {
    this.#isKept = true;
    try {
      return await work();
    } finally {
      this.#isKept = false;
      await this.remove();
    }
  }
}
