import { untilAborted } from '../common/abort.ts';
import { OneAtATime } from '../common/one-at-a-time.ts';
import { TransientLine } from '../report/transient-line.ts';
import { areSameStream } from '../system/descriptors.ts';
import { isTerminal } from '../system/is-terminal.ts';
import { ReaderLeft, STDERR, STDOUT, writeToStderr } from '../system/output.ts';
import type { Spool } from '../system/spool/spool.ts';

const NEWLINE = 0x0a;

/** The writes to one stream. */
class Writes extends OneAtATime {
  readonly abandoned = new AbortController();

  async move(spool: Spool, fd: number): Promise<void> {
    const { signal } = this.abandoned;
    if (!signal.aborted) await untilAborted(spool.moveTo(fd), signal);
    if (signal.aborted) throw new ReaderLeft();
  }
}

/** The stdout and stderr that all the items share. Each piece goes out whole, even if the two are one stream. */
export class SharedOutput {
  readonly #isOneStream = areSameStream(STDOUT, STDERR) || (isTerminal(STDOUT) && isTerminal(STDERR));
  readonly #stderr = new Writes();
  readonly #stdout = this.#isOneStream ? this.#stderr : new Writes();
  readonly #progress = new TransientLine(writeToStderr);
  #isInMidLine = false;
  /** After a failed write, whatever followed would be joined to a torn piece. */
  #stdoutFailure: unknown;

  /** Gives up each stream that is being written to. */
  abandonBusyStreams(): void {
    for (const writes of [this.#stdout, this.#stderr]) if (writes.isBusy) writes.abandoned.abort();
  }

  #startLine(): void {
    if (this.#isInMidLine) writeToStderr('\n');
    this.#isInMidLine = false;
  }

  async toStdout(spool: Spool | undefined): Promise<void> {
    if (!spool?.size) return;
    await this.#stdout.run(async () => {
      if (this.#stdoutFailure) throw this.#stdoutFailure;
      if (this.#isOneStream) {
        this.#progress.erase();
        this.#isInMidLine = spool.read(spool.size - 1)[0] !== NEWLINE;
      }
      try {
        await this.#stdout.move(spool, STDOUT);
      } catch (error) {
        this.#stdoutFailure = error;
        throw error;
      }
    });
  }

  #writeLines(write: () => void | Promise<void>): void | Promise<void> {
    if (this.#stderr.abandoned.signal.aborted) return undefined;
    this.#progress.erase();
    this.#startLine();
    return write();
  }

  /** Takes whole lines. A stderr that is gone changes nothing. */
  toStderr(spool: Spool): Promise<void> {
    return this.#stderr.run(() => this.#writeLines(() => this.#stderr.move(spool, STDERR).catch(() => {})));
  }

  /** Takes whole lines of retryctl's own. */
  message(lines: Uint8Array | string): void {
    const write = (): void => void this.#writeLines(() => writeToStderr(lines));
    if (this.#stderr.isBusy) void this.#stderr.run(write);
    else write();
  }

  showProgress(text: string): void {
    if (this.#stderr.isBusy || this.#stderr.abandoned.signal.aborted) return;
    this.#startLine();
    this.#progress.show(text);
  }

  /** Resolves when all has been written. */
  finish(): Promise<void> {
    return this.#stderr.run(() => this.#progress.erase());
  }
}
