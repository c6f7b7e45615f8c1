import { whenAborted } from '../common/abort.ts';
import { type Observer, retry, type RetryOptions, type Step } from '../engine/retry.ts';
import type { ItemTarget } from '../engine/target.ts';
import { type QueueEntry, type Refusal, AttemptQueue } from './attempt-queue.ts';

/** One item's run of attempts. */
export interface ItemRun extends Pick<RetryOptions, 'draw' | 'observers' | 'beforeRetry'> {
  readonly target: ItemTarget;
  readonly origin?: string;
}

/** How an item ended. Only one whose result has been delivered has succeeded. */
export type ItemEnd =
  | { readonly kind: 'succeeded' }
  | { readonly kind: 'failed'; readonly last: Step }
  | { readonly kind: 'not-tried'; readonly reason: Refusal }
  | { readonly kind: 'error'; readonly error: unknown };

export interface EachOptions<Item> extends Pick<RetryOptions, 'policy' | 'clock' | 'interrupt'> {
  readonly jobs: number;
  /** Attempts a second. */
  readonly rate: number | undefined;
  readonly isOrdered: boolean;
  /** Resolves to undefined at the end of the input, and after an interrupt. */
  readonly next: () => Promise<Item | undefined>;
  readonly sizeOf: (item: Item) => number;
  /** How many bytes of output wait in memory, for want of a temporary file. */
  readonly outputInMemory?: () => number;
  /** Undefined if the item needs no attempt. */
  readonly begin: (item: Item, index: number) => ItemRun | Promise<ItemRun | undefined>;
  /** Called once for each item that `next` gave. */
  readonly end: (item: Item, how: ItemEnd) => void;
}

/** The most items that are begun and not yet delivered, and their size in all, unless there are more jobs than that. */
const WINDOW = { items: 1000, size: 16 << 20 };

/** Gives each item its own run of attempts, a few attempts at a time. */
export class ItemLoop<Item> {
  /** How many items have succeeded, and wait for earlier ones. */
  awaitingDelivery = 0;
  readonly #options: EachOptions<Item>;
  readonly #queue: AttemptQueue;
  readonly #open = { items: 0, size: 0 };
  #onClose: (() => void) | undefined;

  constructor(options: EachOptions<Item>) {
    this.#options = options;
    this.#queue = new AttemptQueue(options.clock, options.jobs, options.rate);
  }

  /** How many attempts are running. */
  get running(): number {
    return this.#queue.running;
  }

  async #waitForTurn(entry: QueueEntry, abort: AbortSignal): Promise<Refusal | null> {
    const turn = this.#queue.take(entry);
    const stopWatching = whenAborted(abort, () => this.#queue.leave(entry));
    return turn.finally(stopWatching);
  }

  #retry({ target, draw, observers, beforeRetry }: ItemRun, entry: QueueEntry): Promise<Step> {
    const { policy, clock, interrupt } = this.#options;
    const queue = this.#queue;
    const heedServer = ({ attempt: { verdict } }: Step): void => {
      if (verdict.retryAfter) queue.pause(entry, verdict.retryAfter);
    };
    const scheduler: Observer = { attempted: heedServer, sleeping: () => queue.leave(entry) };
    const attempt: ItemTarget['attempt'] = async (number, abort, deadline) => {
      const made = await target.attempt(number, abort, deadline);
      if (made.verdict.result !== 'succeeded') await target.discard();
      return made;
    };
    return retry(
      { attempt },
      {
        policy,
        clock,
        interrupt,
        draw,
        observers: [scheduler, ...observers],
        beforeRetry,
        waitForTurn: async (abort) =>
          (await this.#waitForTurn(entry, abort)) === 'retry-after-too-long' ? 'retry-after-too-long' : null,
      },
    );
  }

  /** `earlier` resolves when it is this item's turn to deliver. */
  async #run(run: ItemRun, index: number, earlier: Promise<void> | undefined): Promise<ItemEnd> {
    const { target, origin } = run;
    const entry = { index, origin };
    try {
      const refusal = this.#options.interrupt.aborted ? 'cancelled' : await this.#queue.take(entry);
      if (refusal) return { kind: 'not-tried', reason: refusal };
      const last = await this.#retry(run, entry);
      if (last.attempt.verdict.result !== 'succeeded') {
        await target.deliver();
        return { kind: 'failed', last };
      }
      this.#queue.leave(entry);
      this.awaitingDelivery += 1;
      await earlier;
      this.awaitingDelivery -= 1;
      await target.deliver();
      return { kind: 'succeeded' };
    } catch (error) {
      return { kind: 'error', error };
    } finally {
      this.#queue.leave(entry);
      target.close();
    }
  }

  get #isFull(): boolean {
    const { items, size } = this.#open;
    const { jobs, outputInMemory } = this.#options;
    return items >= jobs && (items >= WINDOW.items || size + (outputInMemory?.() ?? 0) >= WINDOW.size);
  }

  #someItemCloses(): Promise<void> {
    return new Promise((resolve) => (this.#onClose = resolve));
  }

  /** Resolves once the item has ended, as have those before it that it must follow. */
  async #follow(item: Item, ended: ItemEnd | Promise<ItemEnd>, earlier: Promise<void> | undefined): Promise<void> {
    const size = this.#options.sizeOf(item);
    this.#open.items += 1;
    this.#open.size += size;
    this.#options.end(item, await ended);
    await earlier;
    this.#open.items -= 1;
    this.#open.size -= size;
    this.#onClose?.();
  }

  async #takeItems(): Promise<void> {
    const { next, begin, isOrdered } = this.#options;
    let earlier: Promise<void> | undefined;
    for (let index = 0, item = await next(); item !== undefined; index += 1, item = await next()) {
      let ended: ItemEnd | Promise<ItemEnd>;
      try {
        const run = await begin(item, index);
        ended = run ? this.#run(run, index, earlier) : { kind: 'succeeded' };
      } catch (error) {
        ended = { kind: 'error', error };
      }
      const closed = this.#follow(item, ended, earlier);
      if (isOrdered) earlier = closed;
      await this.#queue.whenIdle();
      while (this.#isFull) await this.#someItemCloses();
    }
  }

  /** Resolves when every item that was taken has ended. */
  async run(): Promise<void> {
    const stopWatching = whenAborted(this.#options.interrupt, () => this.#queue.cancelAll());
    try {
      await this.#takeItems();
    } finally {
      while (this.#open.items > 0) await this.#someItemCloses();
      stopWatching();
    }
  }
}
