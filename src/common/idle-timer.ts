import { systemClock } from './clock.ts';
import type { Nanos } from './duration.ts';

/** Calls back once a command or a server has been silent for a while. */
export class IdleTimer {
  #lastActivity = systemClock.now();
  #writesUnderway = 0;
  #cancel: (() => void) | undefined;

  constructor(
    readonly limit: Nanos,
    readonly onIdle: () => void,
  ) {
    this.#check();
  }

  #check(): void {
    const now = systemClock.now();
    const due = (this.#writesUnderway > 0 ? now : this.#lastActivity) + this.limit;
    if (now >= due) this.onIdle();
    else this.#cancel = systemClock.at(due, () => this.#check());
  }

  noteActivity(): void {
    this.#lastActivity = systemClock.now();
  }

  /** A command that is held up by a slow reader is not idle, so the time in which its output is passed on is free. */
  async whilePassingOn<T>(write: Promise<T>): Promise<T> {
    this.#writesUnderway += 1;
    try {
      return await write;
    } finally {
      this.#writesUnderway -= 1;
      this.noteActivity();
    }
  }

  stop(): void {
    this.#cancel?.();
  }
}
