import { whenAborted } from '../common/abort.ts';
import { BadValue } from '../common/problems.ts';
import { type Observer, retry, type RetryOptions, type Step } from '../engine/retry.ts';
import type { Attempt, AttemptAbort, Deadline, ItemTarget } from '../engine/target.ts';
import { type ItemResult, SERVER_GIVEN_UP } from './item-result.ts';
import type { Item } from './item.ts';
import { AttemptQueue, type QueueEntry, type QueueOptions } from './turns/attempt-queue.ts';

/** What an item's attempts are made on. */
export interface ItemWork extends Pick<ItemResult, 'output' | 'file'> {
  readonly target: ItemTarget;
  readonly origin?: string;
  /** Holds the output of the last attempt, if that failed. */
  readonly failedOutput?: ItemResult['output'];
}

export type ItemRun = ItemWork & Pick<RetryOptions, 'draw' | 'observers' | 'beforeRetry'>;

export interface LoopOptions extends Pick<RetryOptions, 'policy' | 'interrupt'>, QueueOptions {
  readonly isOrdered: boolean;
  /** Resolves to undefined at the end of the input, and after an interrupt. */
  readonly next: () => Promise<Item | undefined>;
  /** How many bytes of output wait in memory, for want of a temporary file. */
  readonly outputInMemory?: () => number;
  /** Whether an attempt that is under way outlasts `interrupt`, and ends only at `lastInterrupt`. */
  readonly mustFinish: boolean;
  readonly lastInterrupt: AttemptAbort;
  /** It gives no target if the item needs no attempt. Throws BadValue if it cannot be used. */
  readonly begin: (item: Item, index: number) => Promise<ItemRun | Pick<ItemResult, 'file'>>;
  /** Called as soon as an item's attempts are over, before another takes its slot. If this throws, the item is unfinished. */
  readonly settle: (result: ItemResult) => void;
  /** Whether a result waits for its turn, and is delivered. */
  readonly isDelivered: (result: ItemResult) => boolean;
  /** If this throws, the item is unfinished. */
  readonly deliver: (result: ItemResult) => Promise<void>;
  /** Called once for each item that `next` gave. */
  readonly end: (result: ItemResult) => void;
  /** Called with what has gone wrong for more than one item. */
  readonly fail: (error: unknown) => void;
}

/**
 * The most items that are begun and not yet delivered, and their size in all, unless there are more jobs than that.
 * Requests are quick, so many can end while one waits for its retry. Of those that have not ended, each origin may have `items`.
 */
const WINDOW = { items: 1000, requests: 3000, size: 16 << 20 };

/** Gives each item its own run of attempts, a few attempts at a time. */
export class ItemLoop {
  /** How many items have ended, and wait for earlier ones. */
  awaitingDelivery = 0;
  readonly queue: AttemptQueue;
  readonly #options: LoopOptions;
  readonly #open = { items: 0, size: 0 };
  /** The items that have not ended, each with its target once it has one. */
  readonly #unended = new Map<Item, ItemTarget | undefined>();
  #beginsMore = true;
  #onClose: (() => void) | undefined;

  constructor(options: LoopOptions) {
    this.#options = options;
    this.queue = new AttemptQueue(options);
  }

  #attemptToEnd(target: ItemTarget, number: number, deadline: Deadline | undefined): Promise<Attempt> {
    const { lastInterrupt } = this.#options;
    if (!deadline) return target.attempt(number, lastInterrupt, deadline);
    const either = new AbortController();
    const relays = [lastInterrupt, deadline.signal].map((signal) =>
      whenAborted(signal, () => either.abort(signal.reason)),
    );
    return target.attempt(number, either.signal, deadline).finally(() => relays.forEach((cancel) => cancel()));
  }

  #retry({ target, draw, observers, beforeRetry }: ItemRun, entry: QueueEntry): Promise<Step> {
    const { policy, clock, interrupt, mustFinish } = this.#options;
    const { queue } = this;
    const scheduler: Observer = {
      attempted: ({ attempt, decision }) => queue.report(entry, attempt.answer, decision.stop !== null),
      sleeping: () => queue.leave(entry),
    };
    const attempt: ItemTarget['attempt'] = async (number, abort, deadline) => {
      const made = await (mustFinish
        ? this.#attemptToEnd(target, number, deadline)
        : target.attempt(number, abort, deadline));
      if (made.verdict.result !== 'succeeded') await target.discard();
      return made;
    };
    const waitForTurn: RetryOptions['waitForTurn'] = async (abort) => {
      const turn = queue.take(entry);
      const refusal = await turn.finally(whenAborted(abort, () => queue.leave(entry)));
      return refusal === 'server-given-up' ? refusal : null;
    };
    return retry(
      { attempt },
      { policy, clock, interrupt, draw, observers: [scheduler, ...observers], beforeRetry, waitForTurn },
    );
  }

  #resultOfError(item: Item, error: unknown): ItemResult {
    const isCarriedOut = this.#unended.get(item)?.isCarriedOut;
    if (error instanceof BadValue) return { item, state: 'failed', error: error.message, isCarriedOut };
    this.#options.fail(error);
    return { item, state: 'unfinished', isCarriedOut };
  }

  async #makeAttempts(item: Item, run: ItemRun, entry: QueueEntry): Promise<ItemResult> {
    const { target, file } = run;
    this.#unended.set(item, target);
    const refusal = this.#options.interrupt.aborted || !this.#beginsMore ? 'cancelled' : await this.queue.take(entry);
    if (refusal === 'cancelled') return { item, state: 'unfinished' };
    if (refusal) return { item, state: 'failed', error: SERVER_GIVEN_UP };
    const last = await this.#retry(run, entry);
    const isSuccess = last.attempt.verdict.result === 'succeeded';
    const ended = { item, last, file, isCarriedOut: target.isCarriedOut };
    try {
      await target.deliver();
    } catch (error) {
      return { ...ended, ...this.#resultOfError(item, error) };
    }
    if (isSuccess) return { ...ended, state: 'succeeded', output: run.output };
    return {
      ...ended,
      state: last.decision.stop === 'interrupted' ? 'unfinished' : 'failed',
      output: run.failedOutput,
    };
  }

  async #awaitDelivery({ output }: ItemResult, earlier: Promise<void> | undefined): Promise<void> {
    const size = output && this.queue.origins > 0 ? Math.min(output.size, output.space.inMemory) : 0;
    this.awaitingDelivery += 1;
    this.#open.size += size;
    this.#onClose?.();
    await earlier;
    this.awaitingDelivery -= 1;
    this.#open.size -= size;
  }

  /** `earlier` resolves when it is this item's turn to be delivered. */
  async #conclude(
    item: Item,
    ended: ItemResult | Promise<ItemResult>,
    entry: QueueEntry | undefined,
    earlier: Promise<void> | undefined,
  ): Promise<ItemResult> {
    const { settle, isDelivered, deliver } = this.#options;
    try {
      const result = await ended;
      try {
        settle(result);
      } finally {
        if (entry) this.queue.leave(entry);
      }
      if (!isDelivered(result)) return result;
      await this.#awaitDelivery(result, earlier);
      await deliver(result);
      return result;
    } catch (error) {
      return this.#resultOfError(item, error);
    }
  }

  /** Resolves once the item has its place in the queue, to a promise of its end. */
  async #start(item: Item, index: number, earlier: Promise<void> | undefined): Promise<[Promise<ItemResult>]> {
    this.#unended.set(item, undefined);
    const failed = (error: unknown): ItemResult => this.#resultOfError(item, error);
    const run = await this.#options.begin(item, index).catch(failed);
    if (!('target' in run)) return [this.#conclude(item, { item, state: 'succeeded', ...run }, undefined, earlier)];
    const entry = { index, origin: run.origin, turnsTaken: 0 };
    const ended = this.#conclude(item, this.#makeAttempts(item, run, entry).catch(failed), entry, earlier);
    return [ended.finally(() => [run.target.close(), run.failedOutput?.clear()])];
  }

  /** Starts no item that has had no attempt yet. */
  beginNoMore(): void {
    this.#beginsMore = false;
    this.queue.cancel(({ turnsTaken }) => turnsTaken === 0);
  }

  get #isFull(): boolean {
    const { items, size } = this.#open;
    const { jobs, outputInMemory } = this.#options;
    const { origins } = this.queue;
    const hasTooMany =
      origins === 0
        ? items >= WINDOW.items
        : items >= WINDOW.requests || items - this.awaitingDelivery >= WINDOW.items * origins;
    return items >= jobs && (hasTooMany || size + (outputInMemory?.() ?? 0) >= WINDOW.size);
  }

  #someItemCloses(): Promise<void> {
    return new Promise((resolve) => (this.#onClose = resolve));
  }

  /** Resolves once the item has ended, as have those before it that it must follow. */
  async #follow(item: Item, ended: Promise<ItemResult>, earlier: Promise<void> | undefined): Promise<void> {
    this.#open.items += 1;
    this.#open.size += item.text.length;
    const result = await ended;
    this.#unended.delete(item);
    this.#options.end(result);
    await earlier;
    this.#open.items -= 1;
    this.#open.size -= item.text.length;
    this.#onClose?.();
  }

  async #takeItems(): Promise<void> {
    const { next, isOrdered } = this.#options;
    let earlier: Promise<void> | undefined;
    for (let index = 0, item = await next(); item !== undefined; index += 1, item = await next()) {
      const [ended] = await this.#start(item, index, earlier);
      const closed = this.#follow(item, ended, earlier);
      if (isOrdered) earlier = closed;
      await this.queue.whenIdle();
      while (this.#isFull) await this.#someItemCloses();
    }
  }

  /** For a crash, after which no item ends by itself. */
  abandon(): void {
    for (const [item, target] of this.#unended) {
      this.#options.end({ item, state: 'unfinished', isCarriedOut: target?.isCarriedOut });
    }
  }

  /** Resolves when every item that was taken has ended. */
  async run(): Promise<void> {
    const stopWatching = whenAborted(this.#options.interrupt, () => this.queue.cancel(() => true));
    try {
      await this.#takeItems();
    } finally {
      while (this.#open.items > 0) await this.#someItemCloses();
      stopWatching();
    }
  }
}
