import { type Child, type ChildExit, type Program, WITNESS_DELAY_MS } from '../child.ts';
import { inherited } from '../inherited.ts';
import { processInfo } from '../process-list.ts';
import { startTicking, stopTicking, TICK_MS, type Ticking } from '../shared-timer.ts';
import { Reaper } from './exit-collector.ts';
import { type Watcher, Witness } from './group-signal-detector.ts';
import { Spawner } from './posix-spawn.ts';
import type { Linux, Pipe } from './system-calls.ts';

/** What all the commands share. */
export class LinuxParent {
  readonly spawner: Spawner;
  readonly reaper: Reaper;
  readonly spareLifelines: Pipe[] = [];
  #witness: Witness | undefined;

  constructor(readonly native: Linux) {
    this.spawner = new Spawner(native, inherited());
    this.reaper = new Reaper(native);
  }

  get witness(): Witness {
    return (this.#witness ??= new Witness(this.native, this.reaper));
  }
}

/** A command that has all that retryctl inherited. */
export class LinuxChild implements Child, Ticking {
  readonly pid: number;
  readonly exited: Promise<ChildExit>;
  readonly #parent: LinuxParent;
  readonly #lifeline: Pipe;
  #ticks = 0;
  #watcher: Watcher | undefined;
  #started: number | undefined;

  constructor(parent: LinuxParent, program: Program) {
    const { native, spawner, reaper, spareLifelines } = parent;
    this.#parent = parent;
    const lifeline = (spareLifelines[0] ??= native.lifeline());
    this.pid = spawner.spawn(program);
    native.killWhenClosed(lifeline, this.pid);
    spareLifelines.shift();
    this.#lifeline = lifeline;
    this.exited = reaper.watch(this.pid);
    startTicking(this);
  }

  tick(): boolean {
    this.#ticks += 1;
    if (this.#ticks * TICK_MS < WITNESS_DELAY_MS) return true;
    if (!this.isRunning) return false;
    this.#started = this.started;
    this.#watcher = { groupSignals: 0n };
    this.#parent.witness.add(this.#watcher);
    return false;
  }

  get started(): number | undefined {
    return (this.#started ??= this.#parent.reaper.isWatching(this.pid) ? processInfo(this.pid)?.started : undefined);
  }

  get isRunning(): boolean {
    const { reaper } = this.#parent;
    if (reaper.isWatching(this.pid)) reaper.collect();
    return reaper.isWatching(this.pid);
  }

  async takeGroupSignals(): Promise<bigint> {
    if (!this.#watcher) return 0n;
    await this.#parent.witness.update();
    const { groupSignals } = this.#watcher;
    this.#watcher.groupSignals = 0n;
    return groupSignals;
  }

  async close(): Promise<void> {
    stopTicking(this);
    this.#parent.spareLifelines.push(this.#lifeline);
    if (this.#watcher) await this.#parent.witness.remove(this.#watcher);
  }
}
