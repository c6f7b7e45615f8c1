import { lazily } from '../../common/lazily.ts';
import { type Child, type ChildExit, type Program, DETECTOR_DELAY_MS } from '../child.ts';
import { inherited } from '../inherited.ts';
import type { Pipe } from '../pipes.ts';
import { processInfo } from '../procfs.ts';
import { startTicking, stopTicking, TICK_MS, type Ticking } from '../shared-timer.ts';
import { ExitCollector } from './exit-collector.ts';
import { type Watcher, GroupSignalDetector } from './group-signal-detector.ts';
import { Spawner } from './posix-spawn.ts';
import type { SystemCalls } from './system-calls.ts';

/** What all of retryctl's children share. */
export class LinuxParent {
  readonly spawner: Spawner;
  readonly collector: ExitCollector;
  readonly spareKillPipes: Pipe[] = [];
  readonly detector = lazily(() => new GroupSignalDetector(this.calls, this.collector));

  constructor(readonly calls: SystemCalls) {
    this.spawner = new Spawner(calls, inherited());
    this.collector = new ExitCollector(calls);
  }
}

/** A command that posix_spawn has started, with the signals, limits and variables that retryctl was given. */
export class LinuxChild implements Child, Ticking {
  readonly pid: number;
  readonly exited: Promise<ChildExit>;
  readonly #parent: LinuxParent;
  readonly #killPipe: Pipe;
  #ticks = 0;
  #watcher: Watcher | undefined;
  #started: number | undefined;

  constructor(parent: LinuxParent, program: Program) {
    const { calls, spawner, collector, spareKillPipes } = parent;
    this.#parent = parent;
    const killPipe = (spareKillPipes[0] ??= calls.killPipe());
    this.pid = spawner.spawn(program);
    calls.killWhenClosed(killPipe, this.pid);
    spareKillPipes.shift();
    this.#killPipe = killPipe;
    this.exited = collector.watch(this.pid);
    startTicking(this);
  }

  tick(): boolean {
    this.#ticks += 1;
    if (this.#ticks * TICK_MS < DETECTOR_DELAY_MS) return true;
    if (!this.isRunning) return false;
    this.#started = this.started;
    this.#watcher = { groupSignals: 0n };
    this.#parent.detector().add(this.#watcher);
    return false;
  }

  get started(): number | undefined {
    return (this.#started ??= this.#parent.collector.isWatching(this.pid) ? processInfo(this.pid)?.started : undefined);
  }

  get isRunning(): boolean {
    const { collector } = this.#parent;
    if (collector.isWatching(this.pid)) collector.collect();
    return collector.isWatching(this.pid);
  }

  async takeGroupSignals(): Promise<bigint> {
    if (!this.#watcher) return 0n;
    await this.#parent.detector().update();
    const { groupSignals } = this.#watcher;
    this.#watcher.groupSignals = 0n;
    return groupSignals;
  }

  async close(): Promise<void> {
    stopTicking(this);
    this.#parent.spareKillPipes.push(this.#killPipe);
    if (this.#watcher) await this.#parent.detector().remove(this.#watcher);
  }
}
