// Finds how fast one server takes requests, from its answers alone. Times are milliseconds, and rates are for one of them.

/** A request that has been sent. */
export interface Sending {
  readonly item: number;
  readonly at: number;
  /** How many requests had been sent before it, and how many accepted. */
  readonly sentBefore: number;
  readonly acceptedBefore: number;
}

export interface Limits {
  readonly rate: number;
  /** The rate at which refusals are expected. Near it, the rate grows slowly. */
  readonly ceiling: number;
  /** Requests at once. */
  readonly slots: number;
}

/** The limits are cut once there are this many refusals that accepted requests have not made up for. */
interface Threshold {
  readonly refusals: number;
  readonly acceptedPerRefusal: number;
}

/** A tenth that fail at random seldom reach this. */
const LENIENT: Threshold = { refusals: 8, acceptedPerRefusal: 4 };
/** Nothing has been accepted since the last cut. */
const AFTER_CUT: Threshold = { refusals: 3, acceptedPerRefusal: 4 };
/** The rate has been rising, against a server that does not fail at random. */
const STRICT: Threshold = { refusals: 3, acceptedPerRefusal: 12 };

/** The answers since refusals began to outweigh the others. */
interface Suspicion {
  readonly first: Sending;
  readonly threshold: Threshold;
  readonly rate: number;
  readonly refusedItems: Set<number>;
  accepted: number;
}

const weightOf = ({ refusedItems, accepted, threshold }: Suspicion): number =>
  refusedItems.size - accepted / threshold.acceptedPerRefusal;

const NO_LIMITS: Limits = { rate: Infinity, ceiling: Infinity, slots: Infinity };
/** Limits above these hold no batch back. */
const HIGHEST = { rate: 100, slots: 10_000 };
const DEEPEST_CUT = 0.25;
/** A server that takes nothing is an outage, which must be noticed soon. */
const SLOWEST_IF_CLOSED = 2 / 1000;
/** Each try for one more slot costs a refusal. */
const ACCEPTED_BEFORE_PROBE = 40;

/** For each accepted request: fast up to the ceiling, slow around it, and fast again once it has proved too low. */
function growthAt(shareOfCeiling: number): number {
  const growth = shareOfCeiling < 1 ? 0.2 * (0.94 - shareOfCeiling) : 0.3 * (shareOfCeiling - 1) ** 2;
  return Math.min(0.03, Math.max(0.0015, growth));
}

export class Pacer {
  limits = NO_LIMITS;
  readonly #running = new Set<Sending>();
  #sent = 0;
  #accepted = 0;
  #acceptedInARow = 0;
  /** How many refusals came to nothing, in about the last 200 requests. */
  #strayRefusals = 0;
  #lastStart = -Infinity;
  /** Averages for an accepted request: its time, and how many others were accepted during it. */
  #latency = 0;
  #overlap = 0;
  #suspicion: Suspicion | undefined;
  /** Requests before this one went at an older pace, so their answers say nothing of the present one. */
  #firstAtThisPace = 0;
  #acceptedAtThisPace = 0;
  /** The server has been refusing all, and the request with which it last stopped doing so. */
  #isClosed = false;
  #opened: Sending | undefined;
  /** How many the server was serving when it last refused one more. */
  #slotsSeen = Infinity;
  #acceptedUntilProbe = 0;

  /** The time between two starts. */
  get interval(): number {
    return Math.max(1 / this.limits.rate, this.#latency / this.limits.slots / 2);
  }

  /** The rate may still be too high. */
  get isUnsure(): boolean {
    return this.limits.rate < Infinity && this.#acceptedInARow < 4;
  }

  /** An item that has failed twice gets a wider gap before it, so that it is not refused again. */
  nextStart(attemptsMade: number): number {
    if (this.#running.size >= this.limits.slots) return Infinity;
    return this.#lastStart + this.interval * (attemptsMade < 2 ? 1 : 2);
  }

  start(item: number, now: number): Sending {
    const { interval } = this;
    // Timers fire a millisecond or two late, which short intervals must make up for.
    this.#lastStart = interval < 4 ? Math.min(now, Math.max(this.#lastStart + interval, now - 2)) : now;
    const sending = { item, at: now, sentBefore: this.#sent++, acceptedBefore: this.#accepted };
    this.#running.add(sending);
    this.#opened ??= sending;
    return sending;
  }

  /** Goes on at these limits, whatever the requests that are under way will meet. */
  restart(limits: Limits): void {
    this.limits = limits;
    this.#suspicion = undefined;
    this.#firstAtThisPace = this.#sent;
    this.#acceptedAtThisPace = 0;
  }

  /** Every request ends in this, before `accepted` or `refused`. */
  end(sending: Sending): void {
    this.#running.delete(sending);
  }

  #grow(): void {
    const { ceiling } = this.limits;
    let { rate, slots } = this.limits;
    // With many requests under way, it takes as many answers to see what a change has done.
    if (rate < Infinity) rate *= 1 + growthAt(rate / ceiling) / Math.max(1, this.#running.size / 10);
    if (slots < Infinity && (this.#acceptedUntilProbe -= 1) <= 0) {
      slots += Math.max(1, slots - this.#slotsSeen);
      this.#acceptedUntilProbe = slots;
    }
    if (rate > HIGHEST.rate) rate = Infinity;
    if (slots > HIGHEST.slots) slots = Infinity;
    this.limits = rate === Infinity && slots === Infinity ? NO_LIMITS : { rate, ceiling, slots };
  }

  /** A quota for each second or minute is all or nothing, and only a whole round of the two shows its size. */
  #reopen(sending: Sending): void {
    const { at, acceptedBefore } = this.#opened ?? sending;
    const average = (sending.acceptedBefore - acceptedBefore) / (sending.at - at);
    if (0.95 * average > this.limits.rate) this.limits = { ...this.limits, rate: 0.95 * average, ceiling: average };
    this.#isClosed = false;
    this.#opened = sending;
  }

  #easeSuspicion(suspicion: Suspicion): void {
    suspicion.accepted += 1;
    if (weightOf(suspicion) > 0) return;
    this.#strayRefusals += suspicion.refusedItems.size;
    this.#suspicion = undefined;
  }

  accepted(sending: Sending, now: number): void {
    const weight = Math.max(1 / (this.#accepted + 1), 0.1);
    this.#latency += weight * (now - sending.at - this.#latency);
    this.#overlap += weight * (this.#accepted - sending.acceptedBefore - this.#overlap);
    this.#accepted += 1;
    if (sending.sentBefore < this.#firstAtThisPace) return;
    this.#acceptedAtThisPace += 1;
    this.#acceptedInARow += 1;
    this.#strayRefusals *= 0.995;
    if (this.#isClosed) this.#reopen(sending);
    if (this.#suspicion) this.#easeSuspicion(this.#suspicion);
    if (this.limits !== NO_LIMITS) this.#grow();
  }

  #cutSlots(slots: number): void {
    const isConfirmed = Math.abs(slots - this.#slotsSeen) <= 1;
    this.#acceptedUntilProbe = isConfirmed ? Math.max(ACCEPTED_BEFORE_PROBE, 2 * slots) : slots;
    this.#slotsSeen = slots;
    this.restart({ ...this.limits, slots });
  }

  #cutRate({ first, threshold, rate, refusedItems, accepted }: Suspicion, now: number): void {
    const tried = Math.min(rate, (this.#sent - first.sentBefore) / (now - first.at), HIGHEST.rate);
    const share = Math.max(accepted / (accepted + refusedItems.size), DEEPEST_CUT);
    this.#isClosed = accepted === 0;
    // A server that allows no burst refuses every other request when the rate is only a little too high.
    if (threshold === STRICT && share > 0.4) {
      return this.restart({ ...this.limits, rate: 0.87 * tried, ceiling: 0.97 * tried });
    }
    const slowest = this.#isClosed ? Math.min(SLOWEST_IF_CLOSED, rate) : 0;
    const ceiling = share > 0.6 ? tried * share : tried;
    this.restart({ ...this.limits, rate: Math.max(0.95 * tried * share, slowest), ceiling });
  }

  get #threshold(): Threshold {
    const accepted = this.#acceptedAtThisPace;
    if (this.limits !== NO_LIMITS && accepted === 0) return AFTER_CUT;
    return this.limits.rate < Infinity && accepted >= 8 && this.#strayRefusals < 4 ? STRICT : LENIENT;
  }

  refused(sending: Sending, now: number): void {
    if (sending.sentBefore < this.#firstAtThisPace) return;
    const { rate, slots } = this.limits;
    const threshold = this.#threshold;
    this.#acceptedInARow = 0;
    // Those that were sent before this one and have outlasted it are being served.
    const served = [...this.#running].filter((other) => other.sentBefore < sending.sentBefore).length;
    if (served === this.#slotsSeen && slots === served + 1) return this.#cutSlots(served);
    const suspicion = (this.#suspicion ??= { first: sending, threshold, rate, refusedItems: new Set(), accepted: 0 });
    suspicion.refusedItems.add(sending.item);
    if (weightOf(suspicion) < suspicion.threshold.refusals) return;
    // If that is more than an accepted request has beside it, their number is the limit.
    if (served > this.#overlap + 0.5) this.#cutSlots(served);
    else this.#cutRate(suspicion, now);
  }
}
