import type { IncomingHttpHeaders } from 'node:http';
import { formatDuration, MILLISECOND, type Nanos } from '../../common/duration.ts';
import type { Attempt } from '../../engine/target.ts';
import { nameOutcome, type RequestOutcome } from '../../policy/conditions.ts';
import { judgeRequest } from '../../policy/judge-request.ts';
import type { Policy } from '../../policy/policy.ts';
import { hasOutputConditions, type Judgement, NO_OUTPUT, type SuccessRules } from '../../policy/success.ts';
import { type RequestFailure, TooLarge } from '../../transport/failure.ts';
import { quotaWaitOf, statedWaitOf } from '../../transport/retry-after.ts';
import { hideSecrets, type Sent } from '../../transport/secrets.ts';
import { Examiner, SLOW_PATTERN } from '../output/examiner.ts';
import { judged } from '../output/judged.ts';

export interface RetryRules {
  readonly policy: Policy;
  readonly success: SuccessRules;
  readonly maxRetryAfter: Nanos;
}

/** How a request ended, over HTTP or gRPC. */
export interface Result {
  readonly outcome: RequestOutcome;
  readonly summary: string;
  readonly exitStatus: number;
  readonly headers?: IncomingHttpHeaders;
  readonly isTooLarge?: boolean;
  /** The body, or a failed call's message. */
  readonly output?: Iterable<Buffer>;
}

export function resultOfFailure(failure: RequestFailure, exitStatus: number): Result {
  return { outcome: failure.outcome, summary: failure.message, exitStatus, isTooLarge: failure instanceof TooLarge };
}

/** The wait that a gRPC server asks for. Anything but a count of milliseconds asks for no retry at all (gRFC A6). */
function pushbackOf({ 'grpc-retry-pushback-ms': value }: IncomingHttpHeaders): Nanos | 'stop' | undefined {
  if (value === undefined) return undefined;
  return /^\d+$/.test(String(value)) ? BigInt(String(value)) * MILLISECOND : 'stop';
}

function describeRequest(asked: Nanos | 'stop' | undefined, headers: IncomingHttpHeaders): string {
  if (asked === 'stop') return ', and the server asks for no retry';
  if (!asked) return '';
  if ('grpc-retry-pushback-ms' in headers) return `, pushback ${formatDuration(asked)}`;
  const isRetryAfter = 'retry-after' in headers || 'retry-after-ms' in headers;
  return `, ${isRetryAfter ? 'Retry-After' : 'quota used up for'} ${formatDuration(asked)}`;
}

/** The one judgement of a request, whatever its protocol. The secrets in `request` are masked. */
export async function attemptOf(
  result: Result,
  rules: RetryRules,
  request: Sent,
  abort: AbortSignal,
): Promise<Attempt> {
  const { exitStatus, headers = {}, isTooLarge } = result;
  const { status, breakage, permanent } = result.outcome;
  const examiner = new Examiner(rules.success, () => abort);
  const outputMatters = exitStatus === 0 ? hasOutputConditions(rules.success) : examiner.needsOutput;
  const output = outputMatters ? await examiner.examineAll(result.output ?? []) : NO_OUTPUT;

  const wish = pushbackOf(headers) ?? statedWaitOf(status, headers, Date.now());
  const outcome = {
    ...result.outcome,
    forbidsRetry: wish === 'stop',
    rateLimited: 'x-envoy-ratelimited' in headers,
    hasRetryAfter: typeof wish === 'bigint',
  };
  const isUndecided = examiner.isIncomplete && exitStatus === 0;
  const judgement: Judgement = isUndecided
    ? { result: 'retryable', isUnmet: true, remark: SLOW_PATTERN }
    : judgeRequest(rules.policy, outcome, rules.success, output);
  const summary = result.summary + describeRequest(wish, headers);
  const explainsStop = outcome.permanent || outcome.forbidsRetry;
  const asked = typeof wish === 'bigint' ? wish : undefined;
  const answer = {
    status,
    hasConnected: status !== undefined || !(permanent || breakage === 'connect-failure'),
    wait: judgement.result === 'succeeded' ? quotaWaitOf(headers, Date.now()) : asked,
  };
  const description = {
    outcome: nameOutcome(outcome),
    summary,
    exitStatus,
    explainsStop,
    answer,
    report: 'always',
  } as const;
  const attempt = judged(description, judgement, (text) => hideSecrets(text, request));
  if (judgement.result === 'succeeded') return attempt;
  const retryAfter = asked === undefined ? undefined : { asked, allowed: rules.maxRetryAfter };
  return { ...attempt, verdict: { result: isTooLarge ? 'buffer-exceeded' : judgement.result, retryAfter } };
}
