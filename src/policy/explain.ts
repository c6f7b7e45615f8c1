import { formatDuration } from '../common/duration.ts';
import { durationCap, type StopReason } from './decide.ts';
import type { Policy } from './policy.ts';
import { PROFILES } from './profiles.ts';

function explainLimit(policy: Policy, retries: bigint): string {
  const { maxRetryAttempts: count, maxRetryDuration } = policy;
  const duration = `the duration of ${formatDuration(maxRetryDuration)}`;
  if (maxRetryDuration === 0n) return count === 0 ? 'no retries are set' : 'the count is used up';
  if (durationCap(policy) === Number(retries)) {
    return `${PROFILES[policy.profile].service} retries ${retries} times at most on a duration alone`;
  }
  if (!count && PROFILES[policy.profile].fillsDuration) return `${duration} is used up`;
  if (!count) return `the next retry would start after ${duration}`;
  return retries > count ? `${duration} is used up, after the count` : `the count is used up, as is ${duration}`;
}

/** Completes "stops because …", naming the limit that ended the retries. */
export function explainStop(policy: Policy, stop: StopReason, retries: bigint): string {
  const reasons: Record<StopReason, string> = {
    succeeded: 'the last attempt succeeds',
    'not-retryable': 'this failure is not among those to retry',
    'limits-reached': explainLimit(policy, retries),
    timeout: `the timeout of ${formatDuration(policy.timeout ?? 0n)} leaves no time for more`,
    interrupted: 'retryctl was interrupted',
    'buffer-exceeded': 'its data could not all be held',
    'hook-failed': 'the --before-retry script failed',
    'still-running': 'another attempt would run beside what could not be ended',
    'carried-out': 'the server has carried out the request; if sending it twice does no harm, add --idempotent',
    'server-given-up': 'no more requests are sent to its server',
    'retry-after-too-long': 'Retry-After asks for more than --max-retry-after or the limits allow',
  };
  return reasons[stop];
}

/** Completes "never stops, because …". */
export function explainEndless({ maxRetryAttempts, maxRetryDuration, timeout }: Policy): string {
  return maxRetryAttempts === null && maxRetryDuration === 0n && timeout === null
    ? 'the count is unlimited and there is no duration or timeout'
    : 'the waits are zero, so only the time that attempts take uses up the limit (see --attempt-duration)';
}
