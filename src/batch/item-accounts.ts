import { quote } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import type { FailedItems } from './failed-items.ts';
import type { ItemReader } from './item-reader.ts';
import type { ItemResult } from './item-result.ts';
import type { Item } from './item-splitter.ts';
import type { Tally } from './tally.ts';

/** Accounts for every item that is taken from the input: it is done, or goes in the `--failed-items` file. */
export class ItemAccounts {
  readonly tally: Tally = { taken: 0, succeeded: 0, failed: 0, unfinished: 0, carriedOut: 0 };
  #isClosed = false;
  /** A list that lacks an item must not replace the old one. */
  #isListWhole = true;

  constructor(
    readonly input: ItemReader,
    readonly failures: FailedItems | undefined,
    readonly messages: Messages,
  ) {}

  async take(abort: AbortSignal): Promise<Item | undefined> {
    const item = await this.input.next(abort);
    if (!item) return undefined;
    this.tally.taken += 1;
    return item;
  }

  record({ item, state, isCarriedOut }: ItemResult): void {
    this.tally[state] += 1;
    if (state === 'succeeded') return;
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
      this.record({ item, state: 'unfinished' });
    }
    if (this.input.splitter.isInMidItem) {
      this.messages.say('yellow', 'warning: the input stopped in the middle of an item, which is not listed');
    }
  }

  /** Puts the list in place. */
  close(ending: 'ordinary' | 'signal' | 'bad-input'): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    const { failures, input, tally } = this;
    if (!failures || !this.#isListWhole) return;
    if (ending !== 'bad-input') this.#listTheRest(ending === 'signal');
    if (tally.taken === 0 && !input.isUsedUp) return;
    const previous = input.isUsedUp ? undefined : failures.keepOldList();
    failures.commit();
    if (previous) {
      this.messages.say(
        'yellow',
        `the input was not read to its end, so the list that was there is kept as ${quote(previous)}`,
      );
    }
  }
}
