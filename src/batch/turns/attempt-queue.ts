import type { Clock } from '../../common/clock.ts';
import { type Nanos, shorter } from '../../common/duration.ts';
import type { Answer } from '../../engine/target.ts';
import { FixedRate } from './fixed-rate.ts';
import { type Delay, Origin, type Patience } from './origin.ts';
import type { Sending } from './pacer.ts';

/** Why an attempt does not get its turn. */
export type Refusal = 'cancelled' | 'server-given-up';

/** One item's place in the queue. */
export interface QueueEntry {
  /** Lower numbers go first, so a retry goes before any later item. */
  readonly index: number;
  /** The server that it asks, if it is known. */
  readonly origin: string | undefined;
  turnsTaken: number;
}

export interface QueueOptions {
  readonly clock: Clock;
  readonly jobs: number;
  /** Attempts a second. */
  readonly rate: number | undefined;
  readonly patience: Patience;
  /** Called once, when an item is first refused for this reason. */
  readonly onGivenUp: (origin: string, why: string) => void;
}

interface Waiter {
  readonly entry: QueueEntry;
  readonly answer: (refusal: Refusal | null) => void;
}

/** The attempts that wait for one origin, in the order of their items. */
interface Lane {
  readonly name: string | undefined;
  readonly origin: Origin;
  waiters: Waiter[];
  whyRefused?: string;
}

/** A list may name millions of hosts. Beyond this many, the first that were met are forgotten. */
const MOST_LANES = 10_000;

function nextIn({ origin, waiters }: Lane): Waiter | undefined {
  if (!origin.isFailing) return waiters[0];
  return waiters.reduce((best, waiter) => (waiter.entry.turnsTaken < best.entry.turnsTaken ? waiter : best));
}

/** Decides when each attempt may start: by the free slots, the rate, and what each origin can take. */
export class AttemptQueue {
  readonly #options: QueueOptions;
  readonly #running = new Map<QueueEntry, { readonly origin: Origin; readonly sending: Sending }>();
  readonly #lanes = new Map<string | undefined, Lane>();
  readonly #lanesInUse = new Set<Lane>();
  readonly #rate: FixedRate | undefined;
  #timer: { readonly time: Nanos; readonly cancel: () => void } | undefined;
  #onIdle: (() => void) | undefined;

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#rate = options.rate === undefined ? undefined : new FixedRate(options.rate);
  }

  get running(): number {
    return this.#running.size;
  }

  /** How many servers the items have named. */
  get origins(): number {
    return this.#lanes.size - Number(this.#lanes.has(undefined));
  }

  /** What holds back the attempts that are waiting, if a server does. */
  get delay(): Delay | undefined {
    const now = this.#options.clock.now();
    return [...this.#lanesInUse].map(({ origin }) => origin.delay(now)).find(Boolean);
  }

  #laneFor(name: string | undefined): Lane {
    const known = this.#lanes.get(name);
    if (known) return known;
    const [oldest] = this.#lanes.keys();
    if (this.#lanes.size >= MOST_LANES) this.#lanes.delete(oldest);
    const lane: Lane = { name, origin: new Origin(this.#options.patience), waiters: [] };
    this.#lanes.set(name, lane);
    return lane;
  }

  #refuse(lane: Lane, isMeant: (entry: QueueEntry) => boolean, refusal: Refusal): void {
    for (const { entry, answer } of lane.waiters) if (isMeant(entry)) answer(refusal);
    lane.waiters = lane.waiters.filter(({ entry }) => !isMeant(entry));
    if (lane.waiters.length === 0) this.#lanesInUse.delete(lane);
  }

  #refuseIfGivenUp(lane: Lane, now: Nanos): boolean {
    const why = lane.origin.whyGivenUp(now);
    if (why === undefined) return false;
    if (lane.whyRefused === undefined) this.#options.onGivenUp(lane.name ?? '', (lane.whyRefused = why));
    this.#refuse(lane, () => true, 'server-given-up');
    return true;
  }

  /** The earliest item whose origin is ready for it, or else the time when one will be. */
  #findDue(now: Nanos): { readonly lane: Lane; readonly waiter: Waiter } | Nanos | undefined {
    let due: { readonly lane: Lane; readonly waiter: Waiter } | undefined;
    let soonest: Nanos | undefined;
    for (const lane of this.#lanesInUse) {
      const waiter = this.#refuseIfGivenUp(lane, now) ? undefined : nextIn(lane);
      const time = waiter && lane.origin.nextStart(waiter.entry.turnsTaken);
      if (!waiter || time === undefined) continue;
      if (time > now) soonest = shorter(time, soonest ?? time);
      else if (waiter.entry.index < (due?.waiter.entry.index ?? Infinity)) due = { lane, waiter };
    }
    return due ?? soonest;
  }

  /** Starts all that can start, and returns when to look again if that depends on the time alone. */
  #startDue(now: Nanos): Nanos | undefined {
    for (;;) {
      const due = this.#findDue(now);
      if (typeof due !== 'object') {
        this.#onIdle?.();
        return due;
      }
      if (this.#running.size >= this.#options.jobs) return undefined;
      if (this.#rate?.nextStart !== undefined && now < this.#rate.nextStart) return this.#rate.nextStart;
      const { lane, waiter } = due;
      this.#rate?.noteStart(now);
      this.#running.set(waiter.entry, { origin: lane.origin, sending: lane.origin.start(waiter.entry.index, now) });
      waiter.entry.turnsTaken += 1;
      lane.waiters.splice(lane.waiters.indexOf(waiter), 1);
      if (lane.waiters.length === 0) this.#lanesInUse.delete(lane);
      waiter.answer(null);
    }
  }

  #dispatch(): void {
    const { clock } = this.#options;
    const time = this.#startDue(clock.now());
    if (time === this.#timer?.time) return;
    this.#timer?.cancel();
    const wake = (): void => {
      this.#timer = undefined;
      this.#dispatch();
    };
    this.#timer = time === undefined ? undefined : { time, cancel: clock.at(time, wake) };
  }

  /** Resolves to null once the attempt may start. It then holds a slot until `leave`. */
  take(entry: QueueEntry): Promise<Refusal | null> {
    return new Promise((answer) => {
      const lane = this.#laneFor(entry.origin);
      const position = lane.waiters.findLastIndex((other) => other.entry.index < entry.index) + 1;
      lane.waiters.splice(position, 0, { entry, answer });
      this.#lanesInUse.add(lane);
      this.#dispatch();
    });
  }

  /** Tells the origin how an attempt has ended. `isLast` says that the item has no further one. */
  report(entry: QueueEntry, answer: Answer | undefined, isLast: boolean): void {
    const turn = this.#running.get(entry);
    turn?.origin.end(turn.sending, answer, isLast, this.#options.clock.now());
  }

  /** Gives up a slot, or a place in the queue. */
  leave(entry: QueueEntry): void {
    this.report(entry, undefined, false);
    if (this.#running.delete(entry)) this.#dispatch();
    else if (this.#lanesInUse.size > 0) this.cancel((other) => other === entry);
  }

  cancel(isMeant: (entry: QueueEntry) => boolean): void {
    for (const lane of this.#lanesInUse) this.#refuse(lane, isMeant, 'cancelled');
    this.#dispatch();
  }

  /** Resolves when every attempt that is waiting is held back by its origin, so that another item is of use. */
  whenIdle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      this.#dispatch();
    });
  }
}
