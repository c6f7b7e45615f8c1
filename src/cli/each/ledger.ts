import { quote } from '../../common/problems.ts';
import type { Tally } from '../../report/each/tally.ts';
import { say } from '../../report/messages.ts';
import type { ItemReader } from '../../system/item-reader.ts';
import type { FailedItems } from './failed-items.ts';

export interface Item {
  readonly text: string;
}

const BATCH_LENGTH = 4096;

/** Accounts for every item that is taken from the input: it either succeeds, or goes in the `--failed-items` file. */
export class Ledger {
  readonly tally: Tally = { taken: 0, succeeded: 0, failed: 0, unfinished: 0 };
  readonly #open = new Set<Item>();

  constructor(
    readonly input: ItemReader,
    readonly failures: FailedItems | undefined,
  ) {}

  async take(abort: AbortSignal): Promise<Item | undefined> {
    const text = await this.input.next(abort);
    // An earlier list is replaced even if nothing fails, but only once the input has begun.
    this.failures?.open();
    if (text === undefined) return undefined;
    const item = { text };
    this.tally.taken += 1;
    this.#open.add(item);
    return item;
  }

  record(item: Item, result: 'succeeded' | 'failed' | 'unfinished'): void {
    this.#open.delete(item);
    this.tally[result] += 1;
    if (result !== 'succeeded') this.failures?.add([item.text]);
  }

  /** For a crash, after which no item ends by itself. */
  abandonOpenItems(): void {
    for (const item of this.#open) this.record(item, 'unfinished');
  }

  /** Lists the items that have been read and not begun, and the rest of a file, so that the list resumes the job. */
  listTheRest(): void {
    if (!this.failures) return;
    const batch: string[] = [];
    try {
      for (const text of this.input.rest()) {
        this.tally.taken += 1;
        this.tally.unfinished += 1;
        if (batch.push(text) === BATCH_LENGTH) this.failures.add(batch.splice(0));
      }
    } finally {
      this.failures.add(batch);
    }
    const { unfinished } = this.input.splitter;
    if (unfinished) {
      say('yellow', `warning: the input stopped in the middle of an item, which is not listed: ${quote(unfinished)}`);
    }
  }
}
