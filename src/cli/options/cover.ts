import { formatDuration, type Nanos, SECOND } from '../../common/duration.ts';
import { listWords } from '../../common/words.ts';
import { coverageOf, type CoverRequest, solveCover } from '../../plan/cover/solve.ts';
import type { PlanRequest } from '../../plan/preview.ts';
import { spreadOf } from '../../policy/jitter.ts';
import { settingOf } from '../../policy/policy.ts';
import { PROFILES } from '../../policy/profiles.ts';
import type { Messages } from '../../report/messages.ts';

const LIMITING = [
  'maxRetryAttempts',
  'maxRetryDuration',
  'minBackoff',
  'maxBackoff',
  'maxDoublings',
  'delays',
  'timeout',
  'jitter',
] as const;

function reasonFor({ resolved: { policy, settings }, outage, room }: CoverRequest, most: Nanos): string {
  const { service, mostRetries, taskLifetime } = PROFILES[policy.profile];
  const gap = room === undefined ? '' : `the next scheduled run comes after ${formatDuration(room)}`;
  if (room !== undefined && (outage >= room || most + SECOND >= room)) {
    return `${gap}; space the runs out, or let that run be the retry`;
  }
  if (policy.timeout !== null && outage >= policy.timeout) {
    return `the timeout is ${formatDuration(policy.timeout)}; raise it`;
  }
  if (taskLifetime && outage >= taskLifetime) {
    return `${service} deletes a task after ${formatDuration(taskLifetime)}; cover less`;
  }
  if (spreadOf(policy.jitter).shortest === 100n) {
    return `jitter ${policy.jitter} can make every wait zero; use --jitter equal`;
  }
  const flags = LIMITING.flatMap((field) => {
    const setting = settingOf(settings, field);
    return setting?.origin === 'flag' ? `${setting.label} ${setting.text}` : [];
  });
  const reasons = [
    flags.length > 0 ? `${listWords(flags, 'and')} must stay as given` : '',
    mostRetries !== null && !settings.maxRetryAttempts ? `${service} allows ${mostRetries} retries` : '',
    gap,
  ].filter(Boolean);
  const wayOut = flags.length > 0 ? 'leave a flag out, so that it can be solved' : 'cover less';
  return `${listWords(reasons, 'and') || 'a wait is kept under a year'}; ${wayOut}`;
}

/** The policy that `--cover` asks for. If there is none, it says why. */
export function cover(request: CoverRequest, messages: Messages): Pick<PlanRequest, 'resolved' | 'cover'> | undefined {
  const { outage, attemptDuration } = request;
  const result = solveCover(request);
  if (result.solved) {
    return { resolved: result.solved, cover: { outage, lastRetry: coverageOf(result.solved.policy, attemptDuration) } };
  }
  const { room } = request;
  const isNearlyRoom = room !== undefined && result.most + SECOND >= room;
  const most = `the most is ${isNearlyRoom ? `just under ${formatDuration(room)}` : formatDuration(result.most)}`;
  messages.say(
    'red',
    `no policy outlasts an outage of ${formatDuration(outage)}: ${most}, because ${reasonFor(request, result.most)}`,
  );
  return undefined;
}
