import { closeSync } from 'node:fs';
import { SIGNALS } from '../../common/signals.ts';
import { unlessRefused } from '../errors.ts';
import type { Linux } from '../linux.ts';
import { STDERR, STDIN, STDOUT } from '../output.ts';
import { pendingSignalsOf } from '../process-list.ts';
import { Spawner } from './posix-spawn.ts';
import type { Reaper } from './reaper.ts';

export interface Watcher {
  /** The signals that have gone to the whole process group. The witness adds to them. */
  groupSignals: bigint;
}

interface Cat {
  readonly pid: number;
  readonly input: number;
  readonly exited: Promise<unknown>;
}

/**
 * A `cat` that blocks every signal, so that those sent to the process group show as pending in it. One serves all the
 * commands, for as long as any is watching.
 */
export class Witness {
  readonly #spawner: Spawner;
  readonly #watchers = new Set<Watcher>();
  #cat: Cat | undefined;
  /** It stays when no one is watching, as more commands are to come. */
  isKept = false;

  constructor(
    readonly native: Linux,
    readonly reaper: Reaper,
  ) {
    const state = { environment: [], ignoredSignals: 0n, blockedSignals: -1n, openFileLimit: undefined };
    this.#spawner = new Spawner(native, state);
  }

  #start(): Cat {
    const { read, write } = this.native.pipe();
    try {
      const descriptors = new Map([
        [STDIN, read],
        [STDOUT, null],
        [STDERR, null],
      ]);
      const pid = this.#spawner.spawn({ argv: ['cat'], variables: [], descriptors });
      return { pid, input: write, exited: this.reaper.watch(pid) };
    } catch (error) {
      closeSync(write);
      throw error;
    } finally {
      closeSync(read);
    }
  }

  async #stop(): Promise<void> {
    if (!this.#cat) return;
    const { pid, input, exited } = this.#cat;
    this.#cat = undefined;
    closeSync(input);
    // It may have been stopped along with the group.
    if (this.reaper.isWatching(pid)) process.kill(pid, SIGNALS.SIGKILL);
    await exited;
  }

  /** Tells every watcher of the signals that have come. */
  update(): void {
    const pending = this.#cat ? pendingSignalsOf(this.#cat.pid) : 0n;
    for (const watcher of this.#watchers) watcher.groupSignals |= pending;
    // A pending signal cannot be cleared.
    if (pending !== 0n) void this.#stop();
    if (this.#watchers.size > 0) this.#cat ??= unlessRefused(() => this.#start());
  }

  add(watcher: Watcher): void {
    // It may not have had the signals that came before.
    this.update();
    this.#watchers.add(watcher);
    this.#cat ??= unlessRefused(() => this.#start());
  }

  async remove(watcher?: Watcher): Promise<void> {
    if (watcher) this.#watchers.delete(watcher);
    if (this.#watchers.size === 0 && !this.isKept) await this.#stop();
  }
}
