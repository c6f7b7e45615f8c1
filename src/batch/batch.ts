import { setMaxListeners } from 'node:events';
import type { EachArguments } from '../cli/options/read-batch.ts';
import type { RunningOptions } from '../cli/options/read-job.ts';
import { whenAborted } from '../common/abort.ts';
import { systemClock } from '../common/clock.ts';
import { BadValue } from '../common/problems.ts';
import type { Observer, Step } from '../engine/retry.ts';
import { randomSeed, seededDraw } from '../policy/jitter.ts';
import { say } from '../report/messages.ts';
import type { Job } from '../runner/run-attempts.ts';
import { whenStalled } from '../system/async-output.ts';
import { divertMessages, ReaderLeft } from '../system/output.ts';
import { platform } from '../system/platform.ts';
import { SharedSpaces } from '../system/spool/shared-space.ts';
import { Spool } from '../system/spool/spool.ts';
import { StderrLines } from '../targets/command/stderr-lines.ts';
import type { ItemAccounts } from './item-accounts.ts';
import type { ItemKind } from './item-kind.ts';
import { ItemLoop, type ItemEnd, type ItemRun } from './item-loop.ts';
import { type Item, TOO_LARGE } from './item-splitter.ts';
import { ItemStatus, shortName } from './item-status.ts';
import { showProgress } from './progress.ts';
import { SharedOutput } from './shared-output.ts';
import { summaryOf } from './tally.ts';

const EXIT_ITEM_FAILED = 123;

/** One use of `--each`. */
export class Batch {
  readonly #stop = new AbortController();
  readonly #output = new SharedOutput();
  readonly #seed: number;
  readonly #spaces = new SharedSpaces();
  /** What has ended the whole run, unless a signal did. */
  #failure: { readonly error: unknown } | { readonly exitStatus: number } | undefined;

  constructor(
    readonly flags: EachArguments['flags'],
    readonly options: RunningOptions,
    readonly kind: ItemKind,
    readonly job: Job,
    readonly accounts: ItemAccounts,
    readonly jobs: number,
  ) {
    this.#seed = options.seed ?? randomSeed();
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#stop.abort('interrupt');
  }

  /** Attempts that are running may finish, but no other would fare better. */
  readonly #stopIfCannotStart = ({ attempt }: Step): void => {
    if (!attempt.cannotStart) return;
    this.#failure ??= { exitStatus: attempt.exitStatus };
    this.#stop.abort('interrupt');
  };

  async #begin(item: Item, index: number): Promise<ItemRun | undefined> {
    const { text } = item;
    if (item.overflow) throw new BadValue(`${TOO_LARGE}; split it up`);
    const { kind, options, job } = this;
    const status = new ItemStatus(options.status, () => kind.nameOf(text));
    const makeSpool = (): Spool => new Spool(this.flags.maxBuffer, this.#spaces.make());
    const makeStderr = (): StderrLines =>
      new StderrLines(new Spool(Infinity, this.#spaces.make()), (lines) => this.#output.toStderr(lines));
    const begun = await kind.begin(text, {
      jobs: this.jobs,
      supervision: job.supervision,
      notifier: status,
      makeSpool,
      makeStderr,
      toStdout: (spool) => this.#output.toStdout(spool),
    });
    if (!begun) return undefined;
    this.accounts.open.set(item, begun.target);
    const observers: Observer[] = [status, { finished: this.#stopIfCannotStart }];
    if (job.events) observers.push(job.events.with({ item: kind.nameOf(text) }));
    // Items that failed together must not all wait alike.
    const draw = seededDraw(this.#seed + index);
    return { ...begun, draw, observers, beforeRetry: job.makeHook?.({ item: text, makeStderr }) };
  }

  #resultOf({ text }: Item, how: ItemEnd): 'succeeded' | 'failed' | 'unfinished' {
    const complain = (message: string): 'failed' => {
      say('red', `${shortName(this.kind.nameOf(text))}: ${message}`);
      return 'failed';
    };
    if (how.kind === 'succeeded') return 'succeeded';
    if (how.kind === 'failed') return how.last.decision.stop === 'interrupted' ? 'unfinished' : 'failed';
    if (how.kind === 'not-tried') {
      if (how.reason === 'cancelled') return 'unfinished';
      return complain('not sent, as its server asks for a longer pause than --max-retry-after allows');
    }
    if (how.error instanceof BadValue) return complain(how.error.message);
    this.#fail(how.error);
    // Nothing more can be delivered.
    this.job.supervision.interrupts.endCommands();
    return 'unfinished';
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#fail(error);
    }
  }

  async #runAll(): Promise<void> {
    const { flags, options, accounts, jobs } = this;
    const interrupt = this.#stop.signal;
    const each = new ItemLoop<Item>({
      policy: options.policy,
      clock: systemClock,
      interrupt,
      jobs,
      rate: flags.rate,
      isOrdered: !flags.unordered && !this.kind.savesFiles,
      next: () => accounts.take(interrupt),
      sizeOf: ({ text }) => text.length,
      outputInMemory: () => this.#spaces.bytesInMemory,
      begin: (item, index) => this.#begin(item, index),
      end: (item, how) => this.#guarded(() => accounts.record(item, this.#resultOf(item, how))),
    });
    const stopProgress = flags.quiet ? undefined : showProgress(this.#output, accounts, each);
    await platform()
      .whileStartingMany(() => each.run())
      .catch((error: unknown) => (this.#failure ??= { error }));
    stopProgress?.();
  }

  #summarize(): void {
    const { tally, input, failures } = this.accounts;
    const failure = this.#failure;
    const hasReaderLeft = failure && 'error' in failure && failure.error instanceof ReaderLeft;
    const wasStopped = this.#stop.signal.aborted && (tally.unfinished > 0 || !input.isUsedUp);
    if (tally.failed === 0 && (hasReaderLeft || !wasStopped)) return;
    say('red', summaryOf(tally, { wasStopped, isInputLeft: !input.isUsedUp, listedIn: failures?.path }));
  }

  #exitStatus(): number {
    const failure = this.#failure;
    if (failure && 'exitStatus' in failure) return failure.exitStatus;
    if (failure && !(failure.error instanceof ReaderLeft)) throw failure.error;
    this.job.events?.throwIfFailed();
    return this.accounts.tally.failed > 0 ? EXIT_ITEM_FAILED : 0;
  }

  async run(): Promise<number> {
    const { interrupts } = this.job.supervision;
    // Every item that is waiting listens to these.
    setMaxListeners(0, this.#stop.signal, interrupts.signal);
    whenAborted(interrupts.signal, () => {
      this.#stop.abort('interrupt');
      whenStalled(() => this.#output.abandonBusyStreams());
    });
    process.once('exit', () => this.#guarded(() => this.accounts.close('signal')));
    divertMessages((lines) => this.#output.message(lines));
    await this.#runAll();
    this.kind.close?.();
    const wasStopped = this.#stop.signal.aborted;
    const ending = interrupts.signal.aborted ? 'signal' : 'ordinary';
    this.#guarded(() => this.accounts.close(this.#failure && !wasStopped ? 'bad-input' : ending));
    this.#summarize();
    await this.#output.finish();
    interrupts.dieIfInterrupted();
    return this.#exitStatus();
  }
}
