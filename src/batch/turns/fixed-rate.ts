import { longer, MILLISECOND, type Nanos, SECOND } from '../../common/duration.ts';

/** A timer may fire this late without slowing the rate. */
const TIMER_SLACK = 2n * MILLISECOND;

/** Spaces starts evenly, with never more than `rate` of them in any one second. */
export class FixedRate {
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
