import type { Nanos } from '../common/duration.ts';
import { type Draw, drawLongest, seededDraw } from '../policy/jitter.ts';
import type { Resolved } from '../policy/policy.ts';
import { type Assumptions, type Retry, Timeline, type Totals } from '../policy/timeline.ts';
import type { Finding } from '../rules/all-rules.ts';
import { scheduleFindings, settingsFindings, timelineFindings } from '../rules/apply.ts';
import { checkDaylightSaving } from '../rules/codes/daylight-saving.ts';
import { type Load, loadOf } from './client-load.ts';
import { type Odds, oddsOf } from './odds.ts';
import { type Overlap, overlapOf } from './overlap.ts';
import type { Schedule } from './schedule.ts';
import type { WallClock } from './wall-clock.ts';

export interface PlanRequest extends Assumptions {
  readonly resolved: Resolved;
  readonly seed: number | undefined;
  /** The most retries to list. */
  readonly limit: number;
  readonly wallClock: WallClock;
  /** When the first attempt starts, in milliseconds since the epoch. */
  readonly start: number | undefined;
  readonly schedule: Schedule | undefined;
  readonly now: number;
  /** Set if the policy came from a file. */
  readonly fileWarnings: readonly Finding[] | undefined;
  /** Set if the policy was solved to outlast an outage. `lastRetry` is null if the retries never end. */
  readonly cover?: { readonly outage: Nanos; readonly lastRetry: Nanos | null };
  readonly clients?: number | undefined;
  readonly failureRate?: number | undefined;
}

/** If every attempt runs to its deadline. Null is no end. */
export interface HungCase {
  readonly totalTime: Nanos | null;
  readonly skippedRuns: number | null | undefined;
}

function hungCaseOf({ resolved, attemptDuration, outcomes, schedule, now, start }: PlanRequest): HungCase | undefined {
  const { policy } = resolved;
  if (policy.attemptDeadline === null || attemptDuration !== undefined || outcomes) return undefined;
  const totals = new Timeline(policy, { attemptDuration: policy.attemptDeadline }).totals();
  return { totalTime: totals?.time ?? null, skippedRuns: schedule && overlapOf(schedule, totals, now, start).skipped };
}

/** The load is that of each client's first retries, up to this many. */
const MOST_RETRIES_IN_LOAD = 1000;

/** Everything that `plan` reports, in any format. */
export class Plan {
  readonly timeline: Timeline;
  readonly shortestTimeline: Timeline;
  /** The waits are one seeded draw of the jitter, not its upper bounds. */
  readonly isDrawn: boolean;
  readonly overlap: Overlap | undefined;
  readonly worstCase: HungCase | undefined;
  readonly load: Load | undefined;
  readonly odds: Odds | undefined;
  readonly warnings: readonly Finding[];
  readonly #draw: Draw;
  #totals: Totals | null | undefined;

  constructor(readonly request: PlanRequest) {
    const { resolved, seed, schedule, start, now, fileWarnings, attemptDuration = 0n, clients, failureRate } = request;
    this.timeline = new Timeline(resolved.policy, request);
    this.shortestTimeline = new Timeline(resolved.policy, request, 'shortest');
    this.isDrawn = seed !== undefined && resolved.policy.jitter !== 'none';
    this.#draw = seed === undefined ? drawLongest : seededDraw(seed);
    this.worstCase = hungCaseOf(request);
    if (clients) this.load = loadOf(resolved.policy, attemptDuration, clients, MOST_RETRIES_IN_LOAD);
    if (failureRate !== undefined) this.odds = oddsOf(resolved.policy, attemptDuration, failureRate);

    const warnings = [...timelineFindings(resolved, attemptDuration), ...(fileWarnings ?? settingsFindings(resolved))];
    if (schedule) {
      const totals = this.totals ?? this.timeline.totals();
      const length = totals?.time ?? null;
      this.overlap = overlapOf(schedule, totals, now, start);
      warnings.push(...scheduleFindings({ cron: schedule.text, length, skipped: this.overlap.skipped }));
      warnings.push(...checkDaylightSaving(schedule, schedule.firstLostRun(start ?? now)));
    }
    this.warnings = warnings;
  }

  /** The retries up to the limit. It returns the totals if it reaches the end. */
  *retries(): Generator<Retry, Totals | null> {
    const walk = this.timeline.walk(this.#draw);
    for (let listed = 0; ; listed += 1) {
      const next = walk.next();
      if (next.done) return next.value;
      if (listed === this.request.limit) return null;
      yield next.value;
    }
  }

  #walkToEnd(): Totals | null {
    if (this.request.limit === Infinity) return null;
    for (const retries = this.retries(); ;) {
      const next = retries.next();
      if (next.done) return next.value;
    }
  }

  /** Null if there is no end, or if a draw goes on past the limit: a draw has no closed form. */
  get totals(): Totals | null {
    if (this.#totals === undefined) this.#totals = this.isDrawn ? this.#walkToEnd() : this.timeline.totals();
    return this.#totals;
  }

  /** A draw or a multiplier gives more digits than a person wants. */
  get needsRounding(): boolean {
    return this.isDrawn || this.timeline.policy.multiplier !== null;
  }

  get isTruncated(): boolean {
    return !this.totals || this.totals.retries > this.request.limit;
  }
}
