import { setMaxListeners } from 'node:events';
import { whenAborted } from '../common/abort.ts';
import { systemClock } from '../common/clock.ts';
import { SECOND } from '../common/duration.ts';
import { SIGNALS } from '../common/signals.ts';
import type { Attempt } from '../engine/target.ts';
import { type Interrupts, isStopSignal } from '../system/interrupts.ts';

const TIME_TO_FINISH = 10n * SECOND;

/** The three steps in which a batch ends early. Each includes those before it. */
export class BatchStop {
  /** No more items are read. */
  readonly reading = new AbortController();
  /** No attempt starts, and those that are under way end, unless they must finish. */
  readonly attempts = new AbortController();
  readonly everything = new AbortController();
  /** What has ended the run, unless a signal or `--max-failures` did. */
  cause: { readonly error?: unknown; readonly stoppedBy?: Attempt } | undefined;

  constructor() {
    // Every item that is waiting listens to these.
    setMaxListeners(0, this.attempts.signal, this.everything.signal);
  }

  #stopAttempts(): void {
    this.reading.abort();
    this.attempts.abort('interrupt');
  }

  because(cause: NonNullable<BatchStop['cause']>): void {
    this.cause ??= cause;
    this.#stopAttempts();
  }

  /** A first SIGINT or SIGTERM leaves time for the attempts that must finish, and calls `onGrace`. */
  listenTo(interrupts: Interrupts, onGrace: () => void): void {
    const stopEverything = (): void => this.everything.abort('interrupt');
    setMaxListeners(0, interrupts.signal);
    interrupts.subscribe((signal) => {
      if (!isStopSignal(signal)) return;
      const isGentle = !this.attempts.signal.aborted && (signal === SIGNALS.SIGINT || signal === SIGNALS.SIGTERM);
      if (!isGentle) return stopEverything();
      systemClock.at(systemClock.now() + TIME_TO_FINISH, stopEverything);
      onGrace();
    });
    whenAborted(interrupts.signal, () => this.#stopAttempts());
  }
}
