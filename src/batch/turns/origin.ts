import { formatRounded, longer, MILLISECOND, type Nanos, SECOND, shorter } from '../../common/duration.ts';
import type { Answer } from '../../engine/target.ts';
import { type Limits, Pacer, type Sending } from './pacer.ts';

/** How long an outage is waited out. */
export interface Patience {
  readonly longestWait: Nanos;
  /** For an origin that has never taken a connection. */
  readonly ifNeverConnected: Nanos;
}

/** Why an origin's attempts are held back, and for how long at the most. */
export type Delay = { readonly kind: 'paused' | 'down'; readonly left: Nanos } | { readonly kind: 'slowed' };

const ITEMS_IN_A_ROW = 20;
const PROBE_INTERVAL = SECOND;
const LONG_FAILURE_MS = 2000;
const OVERLOAD = new Set([429, 503]);
const BAD_CREDENTIALS = new Set([401, 402, 407]);

const inMilliseconds = (time: Nanos): number => Number(time) / Number(MILLISECOND);

/** What a batch has learnt of one server, and what follows for its requests. */
export class Origin {
  readonly #pacer = new Pacer();
  #pausedUntil = 0n;
  #givenUp: { readonly why: string; readonly until: Nanos | undefined } | undefined;
  #hasConnected = false;
  /** The items that have failed since the last other answer, and how things stood before them. */
  readonly #failing = new Set<number>();
  #beforeFailing: { readonly at: number; readonly limits: Limits } | undefined;
  #outage: { readonly since: Nanos; nextProbe: Nanos } | undefined;
  readonly #unauthorized = new Set<number>();

  constructor(readonly patience: Patience) {}

  /** The next request is likely to fail, so it should be of an item that can afford that. */
  get isFailing(): boolean {
    return this.#failing.size >= 3 || this.#pacer.isUnsure;
  }

  get #longestOutage(): Nanos {
    const { longestWait, ifNeverConnected } = this.patience;
    return this.#hasConnected ? longestWait : shorter(longestWait, ifNeverConnected);
  }

  /** Why no item is sent to it, if that is so. */
  whyGivenUp(now: Nanos): string | undefined {
    return now < (this.#givenUp?.until ?? now + 1n) ? this.#givenUp?.why : undefined;
  }

  /** Undefined if that is only once a request has ended. */
  nextStart(attemptsMade: number): Nanos | undefined {
    if (this.#outage) return longer(this.#outage.nextProbe, this.#pausedUntil);
    const paced = this.#pacer.nextStart(attemptsMade);
    if (paced === Infinity) return undefined;
    if (this.#pacer.interval === 0 || paced < 0) return this.#pausedUntil;
    return longer(BigInt(Math.floor(paced * Number(MILLISECOND))), this.#pausedUntil);
  }

  delay(now: Nanos): Delay | undefined {
    if (now < this.#pausedUntil) return { kind: 'paused', left: this.#pausedUntil - now };
    if (this.#outage) return { kind: 'down', left: longer(this.#outage.since + this.#longestOutage - now, 0n) };
    return this.#pacer.interval > 1 ? { kind: 'slowed' } : undefined;
  }

  start(item: number, now: Nanos): Sending {
    if (this.#outage) this.#outage.nextProbe = now + PROBE_INTERVAL;
    return this.#pacer.start(item, inMilliseconds(now));
  }

  #heedWait(wait: Nanos, status: number | undefined, now: Nanos): void {
    if (wait <= this.patience.longestWait) this.#pausedUntil = longer(this.#pausedUntil, now + wait);
    else if (status === 403 || OVERLOAD.has(status ?? 0)) {
      const why = `asks for a pause of ${formatRounded(wait)}, which is more than --max-retry-after allows`;
      this.#givenUp ??= { why, until: now + wait };
    }
  }

  #noteFailure({ item }: Sending, now: Nanos): void {
    this.#beforeFailing ??= { at: inMilliseconds(now), limits: this.#pacer.limits };
    if (!this.#outage && this.#failing.add(item).size < ITEMS_IN_A_ROW) return;
    const outage = (this.#outage ??= { since: now, nextProbe: now + PROBE_INTERVAL });
    if (now - outage.since < this.#longestOutage) return;
    const why = this.#hasConnected
      ? `has been failing for ${formatRounded(this.#longestOutage)}, which is all that --max-retry-after allows`
      : 'has taken no connection';
    this.#givenUp ??= { why, until: undefined };
  }

  #noteRecovery({ at }: Sending): void {
    const before = this.#beforeFailing;
    if (!before) return;
    // If requests failed for so long, however few they became, the load was not the cause.
    if (this.#failing.size >= 3 && at - before.at >= LONG_FAILURE_MS) this.#pacer.restart(before.limits);
    this.#beforeFailing = this.#outage = undefined;
    this.#failing.clear();
  }

  #noteCredentials(item: number, { status, hadNewToken }: Answer, isLast: boolean): void {
    if (status === undefined) return;
    if (!BAD_CREDENTIALS.has(status)) {
      if (this.#unauthorized.size > 0) this.#unauthorized.clear();
    } else if ((isLast || hadNewToken) && this.#unauthorized.add(item).size >= ITEMS_IN_A_ROW) {
      const why = `refused the credentials of ${ITEMS_IN_A_ROW} items in a row (HTTP ${status})`;
      this.#givenUp ??= { why, until: undefined };
    }
  }

  /** `isLast` says that the item has no further attempt. */
  end(sending: Sending, answer: Answer | undefined, isLast: boolean, now: Nanos): void {
    this.#pacer.end(sending);
    if (!answer) return;
    const { status, wait } = answer;
    if (this.whyGivenUp(now) === undefined) this.#givenUp = undefined;
    this.#hasConnected ||= answer.hasConnected;
    if (wait) this.#heedWait(wait, status, now);
    this.#noteCredentials(sending.item, answer, isLast);
    if (status === undefined || status >= 500 || status === 429) {
      this.#noteFailure(sending, now);
      if (OVERLOAD.has(status ?? 0)) this.#pacer.refused(sending, inMilliseconds(now));
    } else {
      this.#noteRecovery(sending);
      this.#pacer.accepted(sending, inMilliseconds(now));
    }
  }
}
