import type { Nanos } from '../../common/duration.ts';
import { IdleTimer } from '../../common/idle-timer.ts';
import { NO_OUTPUT, type SuccessRules } from '../../policy/success.ts';
import { writeAll } from '../../system/async-output.ts';
import { areSameStream } from '../../system/descriptors.ts';
import { inherited } from '../../system/inherited.ts';
import { STDERR, STDOUT } from '../../system/output.ts';
import { Examiner } from '../output/examiner.ts';
import { OutputPipe, type Sink } from './output-pipe.ts';
import type { StderrLines } from './stderr-lines.ts';
import type { CommandStdout } from './stdout.ts';

/** How long a command's filters, as in `2> >(tee log >&2)`, get to pass on its last lines, where those count. */
const GRACE_MS = 100;

async function passToStderr(chunk: Buffer): Promise<boolean> {
  // Matching goes on even if stderr is gone.
  await writeAll(STDERR, chunk).catch(() => {});
  return true;
}

/** One attempt's two output streams. Each goes through retryctl only if it must be held, matched or timed. */
export class Capture {
  readonly examiner: Examiner;
  output = NO_OUTPUT;
  /** What the command gets as stdout and stderr. One that the caller closed stays closed. */
  readonly descriptors = new Map<number, number>();
  /** Aborts once the command has written nothing for `--idle-timeout`. */
  readonly silence: AbortController | undefined;
  readonly idle: IdleTimer | undefined;
  readonly #slowMatching = new AbortController();
  readonly stdoutPipe: OutputPipe | undefined;
  readonly #stderrPipe: OutputPipe | undefined;
  #drained: Promise<unknown> | undefined;

  constructor(
    readonly stdout: CommandStdout,
    /** Set if other commands run beside this one. */
    readonly stderrLines: StderrLines | undefined,
    success: SuccessRules,
    retryOnOutput: readonly RegExp[],
    idleTimeout: Nanos | undefined,
  ) {
    const [hasStdout, hasStderr] = [STDOUT, STDERR].map((fd) => inherited().descriptors.includes(fd));
    this.silence = idleTimeout === undefined ? undefined : new AbortController();
    this.idle = idleTimeout === undefined ? undefined : new IdleTimer(idleTimeout, () => this.silence?.abort());
    this.examiner = new Examiner(success, () => this.#slowMatching.signal, retryOnOutput);
    const { patterns, readsJson } = this.examiner;
    const isWatched = patterns.length > 0 || this.idle !== undefined;
    if (hasStdout && (isWatched || readsJson || !stdout.isLive)) {
      this.stdoutPipe = this.#pipeTo((chunk) => stdout.take(chunk), true);
    }
    // One pipe for both keeps their lines in order.
    const merged =
      stdout.isLive && isWatched && !readsJson && areSameStream(STDOUT, STDERR) ? this.stdoutPipe : undefined;
    if (hasStderr && (isWatched || stderrLines) && !merged) {
      this.#stderrPipe = this.#pipeTo(stderrLines ? (chunk) => stderrLines.take(chunk) : passToStderr, false);
    }
    if (hasStdout) this.descriptors.set(STDOUT, this.stdoutPipe?.fd ?? STDOUT);
    if (hasStderr) this.descriptors.set(STDERR, (merged ?? this.#stderrPipe)?.fd ?? STDERR);
  }

  #pipeTo(sink: Sink, isStdout: boolean): OutputPipe {
    if (!this.examiner.needsOutput && !this.idle) return new OutputPipe(sink);
    const examine = this.examiner.addStream(isStdout);
    return new OutputPipe(async (chunk) => {
      const passed = sink(chunk);
      const [wantsMore] = await Promise.all([this.idle?.whilePassingOn(passed) ?? passed, examine(chunk)]);
      return wantsMore;
    });
  }

  /** From now on, a pattern that is slow on the output is given up. */
  stopSlowMatching(): void {
    if (this.examiner.patterns.length > 0) this.#slowMatching.abort();
  }

  /** Takes in the rest of the output, once the command has ended. `matters` is whether what is found in it can change anything. */
  async drain(matters: boolean): Promise<void> {
    this.idle?.stop();
    if (!matters) this.stopSlowMatching();
    const grace = this.stderrLines || (matters && this.examiner.needsOutput) ? GRACE_MS : 0;
    this.#drained = Promise.all([this.stdoutPipe?.drain(grace), this.#stderrPipe?.drain(grace)]);
    await this.#drained;
    await this.stderrLines?.end();
    if (this.examiner.needsOutput) this.output = await this.examiner.end();
    this.stdout.endAttempt?.();
  }

  /** Lets go of the pipes. */
  release(stdoutDestination: number | 'ignore'): void {
    this.stdoutPipe?.release(stdoutDestination);
    this.#stderrPipe?.release(STDERR);
  }

  async discard(): Promise<void> {
    this.release(await this.stdout.discard());
  }

  async deliver(): Promise<void> {
    await this.#drained;
    try {
      await this.stdout.deliver?.();
    } finally {
      this.release(STDOUT);
    }
  }
}
