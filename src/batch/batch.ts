import { setMaxListeners } from 'node:events';
import { whenAborted } from '../common/abort.ts';
import { systemClock } from '../common/clock.ts';
import { BadValue } from '../common/problems.ts';
import type { Observer, Step } from '../engine/retry.ts';
import type { Attempt } from '../engine/target.ts';
import { randomSeed, seededDraw } from '../policy/jitter.ts';
import type { Messages } from '../report/messages.ts';
import { Status } from '../report/run/status-lines.ts';
import { type Job, type JobContext, startJob } from '../runner/job.ts';
import { whenStalled } from '../system/async-output.ts';
import { isTerminal } from '../system/is-terminal.ts';
import { ReaderLeft, STDIN } from '../system/output.ts';
import { platform } from '../system/platform.ts';
import { SharedSpaces } from '../system/spool/shared-space.ts';
import { Spool } from '../system/spool/spool.ts';
import { StderrLines } from '../targets/command/stderr-lines.ts';
import { FailedItems } from './failed-items.ts';
import { ItemAccounts } from './item-accounts.ts';
import type { ItemKind } from './item-kind.ts';
import { ItemLoop, type ItemRun } from './item-loop.ts';
import { ItemReader } from './item-reader.ts';
import { type Item, ItemSplitter, type Separator, TOO_LARGE } from './item-splitter.ts';
import { ItemStatus } from './item-status.ts';
import { jobsWithinFileLimit } from './open-files.ts';
import { showProgress } from './progress.ts';
import { SharedOutput } from './shared-output.ts';
import { summaryOf } from './tally.ts';

export interface BatchSettings {
  readonly separator: Separator;
  readonly jobs: number;
  /** Attempts a second. */
  readonly rate: number | undefined;
  readonly isOrdered: boolean;
  readonly failedItemsPath: string | undefined;
  /** The files that retryctl itself writes. */
  readonly ownPaths: readonly string[];
}

export interface BatchResult {
  readonly failed: number;
  /** An attempt whose command could not start, which ended the whole run. */
  readonly stoppedBy: Attempt | undefined;
}

const LONGEST_NAME = 120;

/** The two ends of a long name say the most. */
const shortened = (name: string): string =>
  name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME / 2)}…${name.slice(-LONGEST_NAME / 2)}` : name;

/** One use of `--each`. */
export class Batch {
  /** For what is about no one item. */
  readonly status: Status;
  readonly #stop = new AbortController();
  readonly #output = new SharedOutput();
  readonly #spaces = new SharedSpaces();
  readonly #accounts: ItemAccounts;
  readonly #seed: number;
  /** What has ended the whole run, unless a signal did. */
  #failure: { readonly error?: unknown; readonly stoppedBy?: Attempt } | undefined;

  constructor(
    readonly job: Job,
    readonly settings: BatchSettings,
    messages: Messages,
  ) {
    const { separator, failedItemsPath: path } = settings;
    this.status = new Status(job, messages.with({ write: (lines) => this.#output.message(lines) }), job.quiet);
    const input = new ItemReader(new ItemSplitter(separator, job.maxBuffer));
    const failures = path === undefined ? undefined : new FailedItems(path, separator);
    this.#accounts = new ItemAccounts(input, failures, this.status.messages);
    this.#seed = job.seed ?? randomSeed();
  }

  #stopFor(failure: { readonly error: unknown } | { readonly stoppedBy: Attempt }): void {
    this.#failure ??= failure;
    this.#stop.abort('interrupt');
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#stopFor({ error });
    }
  }

  #messagesAbout({ text }: Item, kind: ItemKind): Messages {
    return this.status.messages.with({ subject: () => shortened(kind.nameOf(text)) });
  }

  /** Attempts that are running may finish, but no other would fare better. */
  readonly #stopIfCannotStart = ({ attempt }: Step): void => {
    if (attempt.cannotStart) this.#stopFor({ stoppedBy: attempt });
  };

  #makeLoop(kind: ItemKind, { supervision, events, makeHook }: JobContext): ItemLoop {
    const { job, settings } = this;
    const jobs = jobsWithinFileLimit(settings.jobs, kind.filesPerJob, this.status);
    const makeSpool = (): Spool => new Spool(job.maxBuffer, this.#spaces.make());
    const makeStderr = (): StderrLines =>
      new StderrLines(new Spool(Infinity, this.#spaces.make()), (lines) => this.#output.toStderr(lines));
    const toStdout = (spool: Spool | undefined): Promise<void> => this.#output.toStdout(spool);

    const begin = async (item: Item, index: number): Promise<ItemRun | undefined> => {
      if (item.overflow) throw new BadValue(`${TOO_LARGE}; split it up`);
      const notifier = new ItemStatus(job, this.#messagesAbout(item, kind), job.quiet);
      const begun = await kind.begin(item.text, { jobs, supervision, notifier, makeSpool, makeStderr, toStdout });
      const observers: Observer[] = [notifier, { finished: this.#stopIfCannotStart }];
      if (events) observers.push(events.with({ item: kind.nameOf(item.text) }));
      // Items that failed together must not all wait alike.
      const draw = seededDraw(this.#seed + index);
      return begun && { ...begun, draw, observers, beforeRetry: makeHook?.({ item: item.text, makeStderr }) };
    };

    return new ItemLoop({
      policy: job.policy,
      clock: systemClock,
      interrupt: this.#stop.signal,
      jobs,
      rate: settings.rate,
      isOrdered: settings.isOrdered && !kind.savesFiles,
      next: () => this.#accounts.take(this.#stop.signal),
      outputInMemory: () => this.#spaces.bytesInMemory,
      begin,
      deliver: ({ output }) => toStdout(output),
      end: (result) => {
        if (result.error) this.#messagesAbout(result.item, kind).say('red', result.error);
        this.#guarded(() => this.#accounts.record(result));
      },
      fail: (error) => {
        this.#stopFor({ error });
        // Nothing more can be delivered.
        supervision.interrupts.endCommands();
      },
    });
  }

  #summarize(): void {
    const { tally, input, failures } = this.#accounts;
    const wasStopped = this.#stop.signal.aborted && (tally.unfinished > 0 || !input.isUsedUp);
    if (tally.failed === 0 && (this.#failure?.error instanceof ReaderLeft || !wasStopped)) return;
    this.status.messages.say(
      'red',
      summaryOf(tally, { wasStopped, isInputLeft: !input.isUsedUp, listedIn: failures?.path }),
    );
  }

  /** Gives each item on stdin a run of attempts. */
  async run(kind: ItemKind): Promise<BatchResult> {
    const context = await startJob(this.job, this.status, 'stop');
    const { interrupts } = context.supervision;
    const loop = this.#makeLoop(kind, context);
    if (isTerminal(STDIN)) this.status.note('type an item on each line, and then Ctrl-D');
    // Every item that is waiting listens to these.
    setMaxListeners(0, this.#stop.signal, interrupts.signal);
    whenAborted(interrupts.signal, () => {
      this.#stop.abort('interrupt');
      whenStalled(() => this.#output.abandonBusyStreams());
    });
    process.once('exit', () => {
      loop.abandon();
      this.#guarded(() => this.#accounts.close('signal'));
    });

    const stopProgress = this.job.quiet ? undefined : showProgress(this.#output, this.#accounts, loop);
    await platform()
      .whileStartingMany(() => loop.run())
      .catch((error: unknown) => (this.#failure ??= { error }));
    stopProgress?.();
    kind.close?.();
    const ending = interrupts.signal.aborted ? 'signal' : 'ordinary';
    this.#guarded(() => this.#accounts.close(this.#failure && !this.#stop.signal.aborted ? 'bad-input' : ending));
    this.#summarize();
    await this.#output.finish();
    interrupts.dieIfInterrupted();
    const { error, stoppedBy } = this.#failure ?? {};
    if (error && !(error instanceof ReaderLeft)) throw error;
    if (!stoppedBy) context.events?.throwIfFailed();
    return { failed: this.#accounts.tally.failed, stoppedBy };
  }
}
