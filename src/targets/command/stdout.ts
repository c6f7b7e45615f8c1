import type { Notifier } from '../../common/notifier.ts';
import { writeAll } from '../../system/async-output.ts';
import { areSameStream, isPipe } from '../../system/descriptors.ts';
import { isTerminal } from '../../system/is-terminal.ts';
import { ReaderLeft, STDERR, STDOUT } from '../../system/output.ts';
import { platform } from '../../system/platform.ts';
import { Spool } from '../../system/spool/spool.ts';
import type { DroppedOutput } from './dropped-output.ts';

/** Takes what attempts write to stdout. */
export interface CommandStdout {
  readonly isLive: boolean;
  /** It was being held, and there was too much, so it flows on. */
  readonly overflowed: boolean;
  /** Why some of it was not taken. */
  readonly refusal?: string | undefined;
  /** Whether stdout takes no more, so that another attempt would be in vain. */
  isGone?(diedOfBrokenPipe: boolean): boolean;
  /** Resolves to whether more can be taken. */
  take(chunk: Buffer): Promise<boolean>;
  endAttempt?(): void;
  /** Drops what a failed attempt wrote. Resolves to where that attempt's late output should go. */
  discard(): Promise<number | 'ignore'>;
  deliver?(): Promise<void>;
  close?(): void;
}

const LONG_HOLD_MS = 10_000;

/** A person wants to see every attempt as it goes, and a program wants only the last one's output. */
export const isStdoutForAPerson = (): boolean =>
  isTerminal(STDOUT) || areSameStream(STDOUT, STDERR) || platform().isStdoutAJobLog();

/** The stdout of a command that runs alone. */
export class Stdout implements CommandStdout {
  overflowed = false;
  #broken = false;
  readonly #spool: Spool;
  #failure: unknown;
  #longHold: NodeJS.Timeout | undefined;
  #toldOfHold = false;

  constructor(
    /** Undefined if stdout is live. */
    readonly dropped: DroppedOutput | undefined,
    maxBuffer: number,
    readonly notifier: Notifier,
  ) {
    this.#spool = new Spool(maxBuffer);
  }

  get isLive(): boolean {
    return !this.dropped || this.overflowed;
  }

  isGone(diedOfBrokenPipe: boolean): boolean {
    if (this.#broken || !this.isLive || !isPipe(STDOUT)) return this.#broken;
    return platform().isHungUp(STDOUT) ?? diedOfBrokenPipe;
  }

  #tellOfLongHold(): void {
    this.#toldOfHold = true;
    this.notifier.note('stdout is held until the attempt ends; --stdout live shows it as it comes');
  }

  async take(chunk: Buffer): Promise<boolean> {
    if (!this.isLive && this.#spool.append(chunk)) {
      if (!this.#toldOfHold) this.#longHold ??= setTimeout(() => this.#tellOfLongHold(), LONG_HOLD_MS);
      return true;
    }
    if (!this.isLive) {
      this.overflowed = true;
      this.endAttempt();
      const { refusal } = this.#spool;
      this.notifier.note(`stdout can no longer be held, as ${refusal}; it flows on, and this attempt is the last`);
    }
    try {
      await this.#spool.moveTo(STDOUT);
      await writeAll(STDOUT, chunk);
    } catch (error) {
      this.#broken = true;
      if (!(error instanceof ReaderLeft)) this.#failure ??= error;
    }
    return !this.#broken;
  }

  endAttempt(): void {
    clearTimeout(this.#longHold);
    this.#longHold = undefined;
  }

  async discard(): Promise<number | 'ignore'> {
    const { dropped, notifier } = this;
    return dropped && !this.overflowed ? dropped.drop(this.#spool, notifier) : STDOUT;
  }

  async deliver(): Promise<void> {
    await this.#spool.moveTo(STDOUT);
    if (this.#failure) throw this.#failure;
    this.dropped?.throwIfFailed();
  }
}
