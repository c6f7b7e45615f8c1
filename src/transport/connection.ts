import { whenAborted } from '../common/abort.ts';
import { formatDuration, type Nanos } from '../common/duration.ts';
import { IdleTimer } from '../common/idle-timer.ts';
import type { AttemptAbort } from '../engine/target.ts';
import type { Breakage } from '../policy/conditions.ts';
import { broken, timedOut } from './failure.ts';

/** The state of one connection: how far the request has got, its timers, and what to close afterwards. */
export class Connection {
  /** What a failure would count as at this moment. */
  stage: Breakage = 'connect-failure';
  /** The response's status, which may be known before the rest of its head. */
  status: number | undefined;
  /** The server takes no more of the request's body. */
  isUploadBroken = false;
  /** Set once the response has ended cleanly: whether the server has promised to keep the socket open. */
  reusable: { readonly isPromised: boolean } | undefined;
  /** The socket has been handed on, and is not to be closed. */
  isSocketKept = false;
  /** Rejects when the time is up or the attempt is aborted. */
  readonly failed: Promise<never>;
  fail: (error: unknown) => void = () => {};
  #cleanups: (() => void)[] | undefined = [];
  #idle: IdleTimer | undefined;

  constructor(abort: AttemptAbort) {
    this.failed = new Promise((_, reject) => (this.fail = reject));
    const onAbort = (): void =>
      this.fail(abort.reason === 'deadline' ? timedOut(this.stage, 'out of time') : broken(this.stage, 'cut short'));
    this.onClose(whenAborted(abort, onAbort));
  }

  get isClosed(): boolean {
    return this.#cleanups === undefined;
  }

  onClose(cleanup: () => void): void {
    if (this.#cleanups) this.#cleanups.push(cleanup);
    else cleanup();
  }

  closeWith(socket: { destroy(): void }): void {
    this.onClose(() => this.isSocketKept || socket.destroy());
  }

  noteActivity(): void {
    this.#idle?.noteActivity();
  }

  /** Fails the connection after this long without activity. It replaces any earlier limit. */
  limitSilence(longest: Nanos | null, complaint: string): void {
    this.#idle?.stop();
    if (longest === null || this.isClosed) return;
    this.#idle = new IdleTimer(longest, () =>
      this.fail(timedOut(this.stage, `${complaint} for ${formatDuration(longest)}`)),
    );
  }

  close(): void {
    this.#idle?.stop();
    for (const cleanup of this.#cleanups?.toReversed() ?? []) cleanup();
    this.#cleanups = undefined;
  }
}
