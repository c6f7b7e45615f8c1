import { isSuccessStatus, meetsCondition, type RequestOutcome } from './conditions.ts';
import type { Policy } from './policy.ts';
import { PROFILES } from './profiles.ts';
import { judge, type Judgement, NO_OUTPUT, NO_RULES } from './success.ts';

function isRetryable(policy: Policy, outcome: RequestOutcome): boolean {
  if (outcome.permanent || outcome.forbidsRetry) return false;
  // Polling takes every failure for "not yet", but a POST that got a 400 would only be refused again.
  const borrowsLocal = outcome.isUnsafeToRepeat && PROFILES[policy.profile].isPolling && !policy.hasOwnConditions;
  const profile = PROFILES[borrowsLocal ? 'local' : policy.profile];
  const { retryOn, retryStatusCodes } = borrowsLocal ? profile : policy;
  if (outcome.rateLimited && profile.stopsWhenRateLimited && !retryOn.includes('any')) return false;
  if (outcome.hasRetryAfter && profile.retriesWhenInvited && !policy.hasOwnConditions) return true;
  const isLost = outcome.breakage && !outcome.timedOut;
  if (isLost && profile.takesBreakageAsUnavailable && retryOn.includes('unavailable')) return true;
  return retryOn.some((condition) => meetsCondition(outcome, condition, retryStatusCodes));
}

export function judgeRequest(policy: Policy, outcome: RequestOutcome, rules = NO_RULES, output = NO_OUTPUT): Judgement {
  const { status, grpcStatus, permanent, breakage } = outcome;
  const isWhole = !permanent && !breakage;
  return judge(rules, {
    status: isWhole ? status : undefined,
    isUsualSuccess: isWhole && (grpcStatus ? grpcStatus === 'ok' : isSuccessStatus(status ?? 0)),
    isRetryable: isRetryable(policy, outcome),
    output,
  });
}
