import type { Clock } from '../common/clock.ts';
import { longer, MILLISECOND, type Nanos, SECOND, shorter } from '../common/duration.ts';
import type { Verdict } from '../policy/decide.ts';

/** Why an attempt does not get its turn. */
export type Refusal = 'cancelled' | 'retry-after-too-long';

/** One item's place in the queue. */
export interface QueueEntry {
  /** Lower numbers go first, so a retry goes before any later item. */
  readonly index: number;
  /** The server that it asks, if it is known. */
  readonly origin: string | undefined;
  /** It has had a turn. */
  hasStarted?: boolean;
}

interface Pause {
  readonly until: Nanos;
  /** The server asks for more than may be waited. */
  readonly isTooLong: boolean;
}

/** A timer may fire this late without slowing the rate. */
const TIMER_SLACK = 2n * MILLISECOND;

/** Spaces starts evenly, with never more than `rate` of them in any one second. */
class Pace {
  nextStart: Nanos | undefined;
  readonly #interval: Nanos;
  readonly #latest: Nanos[] = [];

  constructor(readonly rate: number) {
    this.#interval = BigInt(Math.ceil(Number(SECOND) / rate));
  }

  noteStart(now: Nanos): void {
    this.nextStart = longer(this.nextStart ?? now, now - TIMER_SLACK) + this.#interval;
    const oldest = this.#latest.push(now) >= this.rate ? this.#latest.shift() : undefined;
    if (oldest !== undefined) this.nextStart = longer(this.nextStart, oldest + SECOND);
  }
}

/** Decides when each attempt may start: by the free slots, the rate, and the pauses that servers ask for. */
export class AttemptQueue {
  readonly #running = new Set<QueueEntry>();
  #queue: { readonly entry: QueueEntry; readonly answer: (refusal: Refusal | null) => void }[] = [];
  readonly #pauses = new Map<string | undefined, Pause>();
  readonly #pace: Pace | undefined;
  #cancelTimer: (() => void) | undefined;
  #onIdle: (() => void) | undefined;

  constructor(
    readonly clock: Clock,
    readonly jobs: number,
    rate: number | undefined,
  ) {
    this.#pace = rate === undefined ? undefined : new Pace(rate);
  }

  get running(): number {
    return this.#running.size;
  }

  /** Starts all that can start, and returns when to look again if that depends on the time alone. */
  #startDue(now: Nanos): Nanos | undefined {
    this.#pauses.forEach(({ until }, origin) => until <= now && this.#pauses.delete(origin));
    for (;;) {
      const position = this.#queue.findIndex(({ entry }) => this.#pauses.get(entry.origin)?.isTooLong !== false);
      const next = this.#queue[position];
      if (!next) {
        this.#onIdle?.();
        if (this.#queue.length === 0) return undefined;
        return [...this.#pauses.values()].map(({ until }) => until).reduce(shorter);
      }
      const isRefused = this.#pauses.has(next.entry.origin);
      if (!isRefused) {
        if (this.#running.size >= this.jobs) return undefined;
        if (this.#pace?.nextStart !== undefined && now < this.#pace.nextStart) return this.#pace.nextStart;
        this.#pace?.noteStart(now);
        this.#running.add(next.entry);
        next.entry.hasStarted = true;
      }
      this.#queue.splice(position, 1);
      next.answer(isRefused ? 'retry-after-too-long' : null);
    }
  }

  #dispatch(): void {
    this.#cancelTimer?.();
    const time = this.#startDue(this.clock.now());
    this.#cancelTimer = time === undefined ? undefined : this.clock.at(time, () => this.#dispatch());
  }

  /** Resolves to null once the attempt may start. It then holds a slot until `leave`. */
  take(entry: QueueEntry): Promise<Refusal | null> {
    return new Promise((answer) => {
      const position = this.#queue.findLastIndex((other) => other.entry.index < entry.index) + 1;
      this.#queue.splice(position, 0, { entry, answer });
      this.#dispatch();
    });
  }

  /** Gives up a slot, or a place in the queue. */
  leave(entry: QueueEntry): void {
    if (!this.#running.delete(entry)) {
      const position = this.#queue.findIndex((other) => other.entry === entry);
      if (position < 0) return;
      this.#queue.splice(position, 1)[0]?.answer('cancelled');
    }
    this.#dispatch();
  }

  cancel(isMeant: (entry: QueueEntry) => boolean): void {
    for (const { entry, answer } of this.#queue) if (isMeant(entry)) answer('cancelled');
    this.#queue = this.#queue.filter(({ entry }) => !isMeant(entry));
    this.#dispatch();
  }

  /** Holds back every attempt at an origin for as long as its server asks. */
  pause({ origin }: QueueEntry, { asked, allowed }: NonNullable<Verdict['retryAfter']>): void {
    const until = this.clock.now() + asked;
    if (until > (this.#pauses.get(origin)?.until ?? 0n)) {
      this.#pauses.set(origin, { until, isTooLong: asked > allowed });
    }
  }

  /** Resolves when every attempt that is waiting is paused, so that another item is of use. */
  whenIdle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      this.#dispatch();
    });
  }
}
