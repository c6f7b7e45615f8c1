import { quote } from '../common/problems.ts';
import type { ItemTarget } from '../engine/target.ts';
import { say } from '../report/messages.ts';
import type { FailedItems } from './failed-items.ts';
import type { ItemReader } from './item-reader.ts';
import type { Item } from './item-splitter.ts';
import type { Tally } from './tally.ts';

/** Accounts for every item that is taken from the input: it is done, or goes in the `--failed-items` file. */
export class ItemAccounts {
  readonly tally: Tally = { taken: 0, succeeded: 0, failed: 0, unfinished: 0, carriedOut: 0 };
  /** Those that have not ended, each with its target once it has one. */
  readonly open = new Map<Item, ItemTarget | undefined>();
  #isClosed = false;
  /** A list that lacks an item must not replace the old one. */
  #isListWhole = true;

  constructor(
    readonly input: ItemReader,
    readonly failures: FailedItems | undefined,
  ) {}

  async take(abort: AbortSignal): Promise<Item | undefined> {
    const item = await this.input.next(abort);
    if (!item) return undefined;
    this.tally.taken += 1;
    this.open.set(item, undefined);
    return item;
  }

  record(item: Item, result: 'succeeded' | 'failed' | 'unfinished'): void {
    const isCarriedOut = this.open.get(item)?.isCarriedOut;
    this.open.delete(item);
    this.tally[result] += 1;
    if (result === 'succeeded') return;
    try {
      if (isCarriedOut) this.tally.carriedOut += 1;
      else this.failures?.add(item);
    } catch (error) {
      this.#isListWhole = false;
      throw error;
    } finally {
      item.overflow?.clear();
    }
  }

  /** Lists the items that have been read and not begun, and the rest of a file, so that the list resumes the job. */
  #listTheRest(wasSignalled: boolean): void {
    for (const item of this.input.rest(wasSignalled)) {
      this.tally.taken += 1;
      this.record(item, 'unfinished');
    }
    if (this.input.splitter.isInMidItem) {
      say('yellow', 'warning: the input stopped in the middle of an item, which is not listed');
    }
  }

  /** Puts the list in place. After a crash, that includes the items that were open. */
  close(ending: 'ordinary' | 'signal' | 'bad-input'): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    for (const item of this.open.keys()) this.record(item, 'unfinished');
    const { failures, input, tally } = this;
    if (!failures || !this.#isListWhole) return;
    if (ending !== 'bad-input') this.#listTheRest(ending === 'signal');
    if (tally.taken === 0 && !input.isUsedUp) return;
    const previous = input.isUsedUp ? undefined : failures.keepOldList();
    failures.commit();
    if (previous) {
      say('yellow', `the input was not read to its end, so the list that was there is kept as ${quote(previous)}`);
    }
  }
}
