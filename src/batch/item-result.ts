import type { Step } from '../engine/retry.ts';
import type { Spool } from '../system/spool/spool.ts';
import type { Item } from './item.ts';

/** How an item ended. stdout, the results, the list of failures and the summary are all written from these. */
export interface ItemResult {
  readonly item: Item;
  /** An unfinished item was cut short, or never tried, because the whole run ended. */
  readonly state: 'succeeded' | 'failed' | 'unfinished';
  /** Absent if it had no attempt. */
  readonly last?: Step | undefined;
  /** Why it failed, if no attempt says that. */
  readonly error?: string;
  /** The last attempt's. That of a failure is kept only for `--results`. */
  readonly output?: Spool | undefined;
  /** Where a success's output went instead. */
  readonly file?: string | undefined;
  /** A server has done what must not be asked of it twice. */
  readonly isCarriedOut?: boolean | undefined;
}

/** The `error` of an item that was not sent. One message speaks for all of those. */
export const SERVER_GIVEN_UP = 'its server had been given up';
