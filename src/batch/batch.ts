import { whenAborted } from '../common/abort.ts';
import { systemClock } from '../common/clock.ts';
import type { Nanos } from '../common/duration.ts';
import { lazily } from '../common/lazily.ts';
import { BadValue } from '../common/problems.ts';
import { countOf } from '../common/words.ts';
import type { Observer, Step } from '../engine/retry.ts';
import type { Attempt } from '../engine/target.ts';
import { randomSeed, seededDraw } from '../policy/jitter.ts';
import type { Policy } from '../policy/policy.ts';
import { Timeline } from '../policy/timeline.ts';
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
import type { Placeholder } from '../targets/placeholders/template.ts';
import { BatchStop } from './batch-stop.ts';
import { FailedItems } from './failed-items.ts';
import { ItemAccounts } from './item-accounts.ts';
import type { ItemKind } from './item-kind.ts';
import { ItemLoop, type LoopOptions } from './item-loop.ts';
import { ItemReader } from './item-reader.ts';
import { type ItemResult, SERVER_GIVEN_UP } from './item-result.ts';
import { ItemSplitter, PLAIN_LINES, type Separator } from './item-splitter.ts';
import { ItemStatus } from './item-status.ts';
import type { Item, ItemFormat } from './item.ts';
import { jobsWithinFileLimit } from './open-files.ts';
import { hasProgressLine, showProgress } from './progress.ts';
import { nameOfJob, ResultsFile } from './results/results-file.ts';
import { recordOf } from './results/write-record.ts';
import { SharedOutput } from './shared-output.ts';
import { summaryOf } from './tally.ts';
import type { Patience } from './turns/origin.ts';

export interface BatchSettings {
  readonly separator: Separator;
  readonly format: 'json' | 'csv' | 'tsv' | undefined;
  /** All that the job has. */
  readonly placeholders: readonly Placeholder[];
  readonly jobs: number;
  /** Attempts a second. */
  readonly rate: number | undefined;
  readonly maxFailures: number;
  readonly isOrdered: boolean;
  /** `-` is stdout. */
  readonly resultsPath: string | undefined;
  /** What tells this job from another in a results file. */
  readonly identity: readonly string[];
  readonly failedItemsPath: string | undefined;
  /** The files that retryctl itself writes. */
  readonly ownPaths: readonly string[];
}

export interface BatchResult {
  readonly failed: number;
  /** An attempt whose command could not start, which ended the whole run. */
  readonly stoppedBy: Attempt | undefined;
}

/** An item that was cut short has not ended, unless it must not be sent again. */
const hasRecord = ({ state, isCarriedOut }: ItemResult): boolean => state !== 'unfinished' || isCarriedOut === true;

const LONGEST_NAME = 120;

/** The two ends of a long name say the most. */
const shortened = (name: string): string =>
  name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME / 2)}…${name.slice(-LONGEST_NAME / 2)}` : name;

async function formatFor({ format, placeholders }: BatchSettings): Promise<ItemFormat> {
  if (!format) return PLAIN_LINES;
  return format === 'json'
    ? (await import('./json-items.ts')).JSON_LINES
    : new (await import('./row-items.ts')).RowItems(format, placeholders);
}

const patienceFor = (policy: Policy, longestWait: Nanos = 0n): Patience => ({
  longestWait,
  ifNeverConnected: new Timeline(policy).totals()?.time ?? longestWait,
});

/** One use of `--each`. */
export class Batch {
  /** For what is about no one item. */
  readonly status: Status;
  readonly results: ResultsFile | undefined;
  readonly #stop = new BatchStop();
  readonly #output = new SharedOutput();
  readonly #spaces = new SharedSpaces();
  readonly #accounts: ItemAccounts;
  readonly #jobName = lazily(() => nameOfJob(this.settings.identity));
  readonly #hasProgressLine = hasProgressLine();
  #failures = 0;

  static async open(job: Job, settings: BatchSettings, messages: Messages): Promise<Batch> {
    return new Batch(job, settings, messages, await formatFor(settings));
  }

  private constructor(
    readonly job: Job,
    readonly settings: BatchSettings,
    messages: Messages,
    format: ItemFormat,
  ) {
    const { separator, failedItemsPath, resultsPath } = settings;
    this.status = new Status(job, messages.with({ write: (lines) => this.#output.message(lines) }), job.quiet);
    if (resultsPath !== undefined && resultsPath !== '-') this.results = new ResultsFile(resultsPath, this.#jobName());
    const input = new ItemReader(new ItemSplitter(separator, job.maxBuffer, format));
    const failures = failedItemsPath === undefined ? undefined : new FailedItems(failedItemsPath, separator);
    this.#accounts = new ItemAccounts(input, failures, this.results, this.status.messages);
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#stop.because({ error });
    }
  }

  #messagesAbout({ text, line }: Item, kind: ItemKind): Messages {
    return this.status.messages.with({ subject: () => `line ${line}: ${shortened(kind.nameOf(text))}` });
  }

  /** Attempts that are running may finish, but no other would fare better. */
  readonly #stopIfCannotStart = ({ attempt }: Step): void => {
    if (attempt.cannotStart) this.#stop.because({ stoppedBy: attempt });
  };

  #beginner(kind: ItemKind, { supervision, events, makeHook }: JobContext, jobs: number): LoopOptions['begin'] {
    const { job } = this;
    const seed = job.seed ?? randomSeed();
    const makeSpool = (): Spool => new Spool(job.maxBuffer, this.#spaces.make());
    const makeStderr = (): StderrLines =>
      new StderrLines(new Spool(Infinity, this.#spaces.make()), (lines) => this.#output.toStderr(lines));
    const toStdout = (spool: Spool): Promise<void> => this.#output.toStdout(spool);
    return async (item, index) => {
      if (item.problem) throw new BadValue(item.problem);
      const notifier = new ItemStatus(job, this.#messagesAbout(item, kind), job.quiet);
      notifier.showsRetries = !this.#hasProgressLine;
      const work = await kind.begin(item, { jobs, supervision, notifier, makeSpool, makeStderr, toStdout });
      const observers: Observer[] = [notifier, { finished: this.#stopIfCannotStart }];
      if (events) observers.push(events.with({ item: kind.nameOf(item.text) }));
      // Items that failed together must not all wait alike.
      const draw = seededDraw(seed + index);
      return { ...work, draw, observers, beforeRetry: makeHook?.({ item: item.text, makeStderr }) };
    };
  }

  async #printRecord(result: ItemResult): Promise<void> {
    const record = new Spool(Infinity, this.#spaces.make());
    record.replaceWith(recordOf(result, this.#jobName()));
    if (record.refusal) throw new Error(`a record cannot be held, as ${record.refusal}`);
    await this.#output.toStdout(record).finally(() => record.clear());
  }

  #makeLoop(kind: ItemKind, context: JobContext): ItemLoop {
    const { settings, results } = this;
    const stop = this.#stop;
    const jobs = jobsWithinFileLimit(settings.jobs, kind.filesPerJob, this.status);
    const printsRecords = settings.resultsPath === '-';
    const printsOutput = settings.resultsPath === undefined && !kind.savesFiles;
    const loop: ItemLoop = new ItemLoop({
      policy: this.job.policy,
      clock: systemClock,
      interrupt: stop.attempts.signal,
      lastInterrupt: stop.everything.signal,
      mustFinish: kind.mustFinish === true,
      jobs,
      rate: settings.rate,
      patience: patienceFor(this.job.policy, kind.longestWait),
      onGivenUp: (origin, why) => this.status.messages.say('red', `${origin} ${why}; its other items are not sent`),
      isOrdered: settings.isOrdered && (printsRecords || printsOutput),
      next: () => this.#accounts.take(stop.reading.signal),
      outputInMemory: () => this.#spaces.bytesInMemory,
      begin: this.#beginner(kind, context, jobs),
      settle: (result) => {
        const { item, state, error, last } = result;
        if (error && error !== SERVER_GIVEN_UP) {
          this.#messagesAbout(item, kind).say('red', last ? error : `not sent: ${error}`);
        }
        if (hasRecord(result)) results?.add(result);
        if (state !== 'failed' || (this.#failures += 1) < settings.maxFailures) return;
        stop.reading.abort();
        loop.beginNoMore();
      },
      isDelivered: (result) => (printsRecords ? hasRecord(result) : printsOutput && result.state === 'succeeded'),
      deliver: (result) => (printsRecords ? this.#printRecord(result) : this.#output.toStdout(result.output)),
      end: (result) => this.#guarded(() => this.#accounts.record(result)),
      fail: (error) => {
        stop.because({ error });
        // Nothing more can be delivered.
        context.supervision.interrupts.endCommands();
      },
    });
    return loop;
  }

  #summarize(): void {
    const { tally, input, failures } = this.#accounts;
    const wasStopped = this.#stop.reading.signal.aborted && (tally.unfinished > 0 || !input.isUsedUp);
    const hasFailed = tally.failed > 0 || (wasStopped && !(this.#stop.cause?.error instanceof ReaderLeft));
    const ending = {
      wasStopped,
      isInputLeft: !input.isUsedUp,
      listedIn: failures?.path,
      recordedIn: this.results?.path,
    };
    if (hasFailed) this.status.messages.say('red', summaryOf(tally, ending));
    else if (tally.doneBefore > 0 && !this.#stop.cause) this.status.note(summaryOf(tally, ending));
  }

  /** Gives each item on stdin a run of attempts. */
  async run(kind: ItemKind): Promise<BatchResult> {
    const stop = this.#stop;
    const context = await startJob(this.job, this.status, 'stop');
    const { interrupts } = context.supervision;
    const loop = this.#makeLoop(kind, context);
    if (isTerminal(STDIN)) this.status.note('type an item on each line, and then Ctrl-D');
    stop.listenTo(interrupts, () => {
      if (!kind.mustFinish || loop.queue.running === 0) return;
      this.status.note(
        `giving ${countOf(loop.queue.running, 'request')} 10s to finish; another signal ends that at once`,
      );
    });
    whenAborted(interrupts.signal, () => whenStalled(() => this.#output.abandonBusyStreams()));
    process.once('exit', () => {
      loop.abandon();
      this.#guarded(() => this.#accounts.close('signal'));
    });

    const stopProgress =
      this.#hasProgressLine && !this.job.quiet ? showProgress(this.#output, this.#accounts, loop) : undefined;
    await platform()
      .whileStartingMany(() => loop.run())
      .catch((error: unknown) => (stop.cause ??= { error }));
    stopProgress?.();
    kind.close?.();
    const ending = interrupts.signal.aborted ? 'signal' : 'ordinary';
    this.#guarded(() => this.#accounts.close(stop.cause && !stop.attempts.signal.aborted ? 'bad-input' : ending));
    this.#guarded(() => this.results?.finish());
    this.#summarize();
    await this.#output.finish();
    interrupts.dieIfInterrupted();
    const { error, stoppedBy } = stop.cause ?? {};
    if (error && !(error instanceof ReaderLeft)) throw error;
    if (!stoppedBy) context.events?.throwIfFailed();
    return { failed: this.#accounts.tally.failed, stoppedBy };
  }
}
