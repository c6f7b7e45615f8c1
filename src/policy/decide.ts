import type { Nanos } from '../common/duration.ts';
import { type Draw, spreadOf } from './jitter.ts';
import type { Policy } from './policy.ts';
import { PROFILES } from './profiles.ts';
import { Waits } from './waits/waits.ts';

export type StopReason =
  | 'succeeded'
  | 'not-retryable'
  | 'limits-reached'
  | 'timeout'
  | 'interrupted'
  | 'buffer-exceeded'
  | 'hook-failed'
  | 'still-running'
  | 'carried-out'
  | 'retry-after-too-long'
  | 'server-given-up';

/** What an attempt's outcome means for retrying. */
export interface Verdict {
  readonly result: 'succeeded' | 'retryable' | 'not-retryable' | 'buffer-exceeded' | 'still-running' | 'carried-out';
  /** The wait that a server asked for, and the most that it may ask for. */
  readonly retryAfter?: { readonly asked: Nanos; readonly allowed: Nanos } | undefined;
}

export interface Progress {
  /** Attempts that have ended, which is also the number of the next retry. */
  readonly attempts: bigint;
  /** From the start of the first attempt to the start of the latest, and to its end. */
  readonly began: Nanos;
  readonly elapsed: Nanos;
}

/** The limit that allows a retry. With `rest-of-duration`, the wait has been shortened to fit. */
export type Allowance = 'count' | 'duration' | 'rest-of-duration' | 'unlimited';

export type Decision =
  | { readonly stop: null; readonly wait: Nanos; readonly allowedBy: Allowance }
  | { readonly stop: StopReason; readonly wait: null };

export type Decide = (progress: Progress, verdict: Verdict) => Decision;

export const stopFor = (stop: StopReason): Decision => ({ stop, wait: null });

/** The most retries that a duration can give: this applies only if no count is set. */
export function durationCap({ profile, maxRetryAttempts }: Policy): number | null {
  return maxRetryAttempts === 0 ? PROFILES[profile].mostRetries : null;
}

function allowance(policy: Policy, { attempts: retry, began }: Progress, startsAt: Nanos): Allowance | null {
  const { maxRetryAttempts: count, maxRetryDuration: duration } = policy;
  if (count !== null && retry <= count) return 'count';
  if (duration === 0n) return count === null ? 'unlimited' : null;
  return began < duration && startsAt <= duration && retry <= (durationCap(policy) ?? retry) ? 'duration' : null;
}

export function reachesTimeout({ timeout }: Policy, time: Nanos): boolean {
  return timeout !== null && time >= timeout;
}

/** The one rule for "wait this long" or "stop, for this reason". Plans and real runs both follow it. */
export function decider(policy: Policy, draw: Draw, waits = new Waits(policy)): Decide {
  const spread = spreadOf(policy.jitter);
  const { fillsDuration } = PROFILES[policy.profile];

  const afterWaiting = (progress: Progress, wait: Nanos): Decision => {
    const allowedBy = allowance(policy, progress, progress.elapsed + wait);
    if (!allowedBy) return stopFor('limits-reached');
    return reachesTimeout(policy, progress.elapsed + wait) ? stopFor('timeout') : { stop: null, wait, allowedBy };
  };

  const plan = (progress: Progress): Decision => {
    const wait = waits.before(progress.attempts);
    const drawn = draw(
      progress.attempts,
      wait - (wait * spread.shortest) / 100n,
      wait + (wait * spread.longest) / 100n,
    );
    const decision = afterWaiting(progress, drawn);
    const rest = policy.maxRetryDuration - progress.elapsed;
    if (decision.stop !== 'limits-reached' || !fillsDuration || rest <= 0n) return decision;
    const shortened = afterWaiting(progress, rest);
    return shortened.stop ? shortened : { ...shortened, allowedBy: 'rest-of-duration' };
  };

  return (progress, { result, retryAfter }) => {
    if (result === 'succeeded') return stopFor(result);
    if (reachesTimeout(policy, progress.elapsed)) return stopFor('timeout');
    if (result !== 'retryable') return stopFor(result);

    const planned = plan(progress);
    if (planned.stop || !retryAfter) return planned;

    const lengthened = retryAfter.asked > planned.wait ? afterWaiting(progress, retryAfter.asked) : planned;
    return lengthened.stop || retryAfter.asked > retryAfter.allowed ? stopFor('retry-after-too-long') : lengthened;
  };
}
