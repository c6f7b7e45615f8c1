import { quote } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import type { FailedItems } from './failed-items.ts';
import type { ItemReader } from './item-reader.ts';
import type { ItemResult } from './item-result.ts';
import type { Item } from './item.ts';
import type { ResultsFile } from './results/results-file.ts';
import type { Tally } from './tally.ts';

/** It follows a count in the summary. */
function causeOf({ last, error, isCarriedOut }: ItemResult): string {
  if (!last) return isCarriedOut ? 'in an earlier run' : 'not sent';
  if (error) return 'not delivered';
  const { outcome, answer } = last.attempt;
  return /^\d/.test(outcome) ? `with ${answer ? 'HTTP' : 'exit'} ${outcome}` : `with ${outcome}`;
}

/** Accounts for every item that is taken from the input: it is done, or goes in the `--failed-items` file. */
export class ItemAccounts {
  readonly tally: Tally = {
    taken: 0,
    succeeded: 0,
    failed: 0,
    unfinished: 0,
    carriedOut: 0,
    doneBefore: 0,
    causes: new Map(),
  };
  #isClosed = false;
  /** A list that lacks an item must not replace the old one. */
  #isListWhole = true;

  constructor(
    readonly input: ItemReader,
    readonly failures: FailedItems | undefined,
    readonly results: ResultsFile | undefined,
    readonly messages: Messages,
  ) {}

  /** Counts an item as taken, and as ended if an earlier run has left nothing to do for it. */
  #isToDo(item: Item): boolean {
    this.tally.taken += 1;
    const earlier = this.results?.take(item);
    if (earlier === 'ok') this.tally.doneBefore += 1;
    else if (earlier) this.record({ item, state: 'failed', isCarriedOut: true });
    return earlier === undefined;
  }

  async take(abort: AbortSignal): Promise<Item | undefined> {
    for (;;) {
      const item = await this.input.next(abort);
      if (!item || this.#isToDo(item)) return item;
    }
  }

  record(result: ItemResult): void {
    const { item, state, isCarriedOut } = result;
    this.tally[state] += 1;
    if (state === 'failed') {
      const cause = causeOf(result);
      this.tally.causes.set(cause, (this.tally.causes.get(cause) ?? 0) + 1);
    }
    if (state === 'succeeded') return;
    try {
      if (isCarriedOut) this.tally.carriedOut += 1;
      else this.failures?.add(item, this.input.splitter.format.header);
    } catch (error) {
      this.#isListWhole = false;
      throw error;
    } finally {
      if (typeof item.source === 'object') item.source.clear();
    }
  }

  /** Lists the items that have been read and not begun, and the rest of a file, so that the list resumes the job. */
  #listTheRest(wasSignalled: boolean): void {
    for (const item of this.input.rest(wasSignalled)) {
      if (this.#isToDo(item)) this.record({ item, state: 'unfinished' });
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
