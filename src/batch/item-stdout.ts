import type { Notifier } from '../common/notifier.ts';
import { STDERR } from '../system/output.ts';
import type { Spool } from '../system/spool/spool.ts';
import type { DroppedOutput } from '../targets/command/dropped-output.ts';
import type { CommandStdout } from '../targets/command/stdout.ts';

export interface ItemStdoutOptions {
  readonly spool: Spool;
  /** Shows a failed attempt's stdout. That of a success stays in the spool, for the batch to deliver. */
  readonly show: (spool: Spool) => Promise<void>;
  /** Undefined if a failed attempt's stdout is shown. */
  readonly dropped: DroppedOutput | undefined;
  readonly notifier: Notifier;
}

/** The stdout of one item of many. It is always held, since it must go out whole and in its turn. */
export class ItemStdout implements CommandStdout {
  readonly isLive = false;
  readonly overflowed = false;

  constructor(readonly options: ItemStdoutOptions) {}

  get refusal(): string | undefined {
    return this.options.spool.refusal;
  }

  isGone(): boolean {
    return false;
  }

  take(chunk: Buffer): Promise<boolean> {
    return Promise.resolve(this.options.spool.append(chunk));
  }

  endAttempt(): void {}

  async discard(): Promise<number | 'ignore'> {
    const { spool, dropped, show, notifier } = this.options;
    if (dropped) return dropped.drop(spool, notifier);
    await show(spool);
    spool.clear();
    return STDERR;
  }

  deliver(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {
    this.options.spool.clear();
  }
}
