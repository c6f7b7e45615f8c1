// Finds a policy that outlasts an outage. Each candidate is judged by its timeline, so what is found is what would happen.
import { longer, type Nanos, SECOND, shorter } from '../../common/duration.ts';
import { Problems } from '../../common/problems.ts';
import { inSeconds } from '../../policy/duration-syntax.ts';
import { FIELD_NAMES } from '../../policy/fields.ts';
import { type Bound, spreadOf } from '../../policy/jitter.ts';
import { isReplaced } from '../../policy/layers.ts';
import { originOf, type Policy, type Resolved, type Settings } from '../../policy/policy.ts';
import { type Profile, PROFILES } from '../../policy/profiles.ts';
import { resolveTiming } from '../../policy/resolve.ts';
import { Timeline } from '../../policy/timeline.ts';
import { candidates, type Changeable, type Changes } from './candidates.ts';

export interface CoverRequest {
  readonly resolved: Resolved;
  readonly outage: Nanos;
  readonly attemptDuration?: Nanos | undefined;
  /** The retries must end before this, as the next scheduled run starts then. */
  readonly room: Nanos | undefined;
}

export type Cover = { readonly solved: Resolved } | { readonly solved: undefined; readonly most: Nanos };

const CHANGEABLE: readonly Changeable[] = [
  'maxRetryAttempts',
  'maxRetryDuration',
  'minBackoff',
  'maxBackoff',
  'maxDoublings',
];

/** When the last retry starts, whichever way the jitter falls. Null if the retries never end. */
export function coverageOf(policy: Policy, attemptDuration: Nanos | undefined): Nanos | null {
  const bounds: Bound[] = policy.jitter === 'none' ? ['longest'] : ['longest', 'shortest'];
  const starts = bounds.flatMap((bound) => {
    const timeline = new Timeline(policy, { attemptDuration }, bound);
    const retries = timeline.totals()?.retries;
    if (retries === undefined) return [];
    return retries === 0n ? 0n : timeline.retryAt(retries).at;
  });
  if (starts.length > 0) return starts.reduce(shorter);
  // Waits of zero never use up a limit in a plan, but real attempts do.
  const { maxRetryDuration: duration, timeout } = policy;
  return duration > 0n ? shorter(duration, timeout ?? duration) : timeout;
}

/** The fields that the user has not fixed, and that can make a difference. */
function freeFields({ policy, settings }: Resolved, profile: Profile): Changeable[] {
  const mayAddDuration = profile.fillsDuration === true && originOf(settings, 'maxRetryAttempts') === 'default';
  const waitsMatter = spreadOf(policy.jitter).shortest < 100n;
  const applies: Record<Changeable, boolean> = {
    maxRetryAttempts: true,
    // Beside a count, a duration gives more retries than were meant. Alone, a service's can end well short of itself.
    maxRetryDuration: policy.maxRetryDuration > 0n || mayAddDuration,
    minBackoff: waitsMatter,
    maxBackoff: waitsMatter,
    maxDoublings: waitsMatter && profile.maxDoublings !== null,
  };
  const growth = { delays: settings.delays, multiplier: settings.multiplier };
  return CHANGEABLE.filter(
    (field) => applies[field] && originOf(settings, field) !== 'flag' && !isReplaced(field, {}, growth),
  );
}

function withChanges(
  { policy, settings }: Resolved,
  profile: Profile,
  changes: Changes,
): Resolved & { isValid: boolean } {
  const changed: Settings = { ...settings };
  for (const field of CHANGEABLE) {
    const value = changes[field];
    if (value === undefined) continue;
    const text = typeof value === 'bigint' ? inSeconds(value) : String(value);
    changed[field] = { label: FIELD_NAMES[field].flag, text, origin: 'solved' };
  }
  if (changes.maxRetryAttempts !== undefined) delete changed.maxAttempts;
  const problems = new Problems();
  const timing = resolveTiming(profile, changed, problems);
  return { policy: { ...policy, ...timing }, settings: changed, profile, isValid: problems.found.length === 0 };
}

const isRound = ({ minBackoff = 0n, maxBackoff = 0n }: Changes): boolean =>
  [minBackoff, maxBackoff].every((wait) => wait < SECOND || wait % SECOND === 0n);

interface Trial {
  readonly solved: Resolved;
  readonly changes: Changes;
  readonly coverage: Nanos;
}

/** Judges policies for one request. */
class Judge {
  readonly #profile: Profile;

  constructor(readonly request: CoverRequest) {
    this.#profile = request.resolved.profile ?? PROFILES[request.resolved.policy.profile];
  }

  /** No retry can start at or after this. */
  get ceiling(): Nanos | undefined {
    const { room, attemptDuration = 0n, resolved } = this.request;
    const limits = [
      room === undefined ? null : room - attemptDuration,
      resolved.policy.timeout,
      this.#profile.taskLifetime,
    ];
    const set = limits.filter((limit) => typeof limit === 'bigint');
    return set.length > 0 ? set.reduce(shorter) : undefined;
  }

  #timelineOf(policy: Policy, bound?: Bound): Timeline {
    return new Timeline(policy, { attemptDuration: this.request.attemptDuration }, bound);
  }

  /** Undefined if the retries would run into the next scheduled run. */
  coverage(policy: Policy): Nanos | undefined {
    const { room, outage, attemptDuration } = this.request;
    if (room !== undefined && (this.#timelineOf(policy).totals()?.time ?? room) >= room) return undefined;
    const last = coverageOf(policy, attemptDuration) ?? outage;
    const lifetime = this.#profile.taskLifetime ?? null;
    if (lifetime === null || last < lifetime) return last;
    // A retry after the service has deleted the task never happens.
    return coverageOf({ ...policy, timeout: lifetime }, attemptDuration) ?? 0n;
  }

  /** The valid candidates for one end of the jitter to reach the target. */
  *trials(target: Nanos, bound: Bound): Generator<Trial> {
    const { resolved } = this.request;
    const profile = this.#profile;
    const startsAfter = (changes: Changes): ((retry: number) => Nanos) => {
      const timeline = this.#timelineOf(withChanges(resolved, profile, changes).policy, bound);
      return (retry) => timeline.startOf(BigInt(retry));
    };
    const retries = Number(this.#timelineOf(resolved.policy, bound).totals()?.retries ?? 0n);
    const free = freeFields(resolved, profile);
    for (const changes of candidates({ profile, policy: resolved.policy, free, target, retries, startsAfter })) {
      const { isValid, ...solved } = withChanges(resolved, profile, changes);
      const coverage = isValid ? this.coverage(solved.policy) : undefined;
      if (coverage !== undefined) yield { solved, changes, coverage };
    }
  }
}

/** The first round policy that overshoots by a quarter at most, or else the nearest. */
function aimAtOutage(judge: Judge): Cover {
  const { outage } = judge.request;
  const isClose = ({ coverage }: Trial): boolean => coverage * 4n <= outage * 5n;
  let most = 0n;
  let best: Trial | undefined;
  for (const trial of outage < (judge.ceiling ?? outage + 1n) ? judge.trials(outage, 'shortest') : []) {
    if (trial.coverage < outage) most = longer(most, trial.coverage);
    else if (isClose(trial) && isRound(trial.changes)) return { solved: trial.solved };
    else if (!best || (!isClose(best) && trial.coverage < best.coverage)) best = trial;
  }
  return best ? { solved: best.solved } : { solved: undefined, most };
}

/** Finds the most that can be covered, which may turn out to be enough. */
function aimAtCeiling(judge: Judge, mostSoFar: Nanos): Cover {
  const { ceiling = 0n, request } = judge;
  let most = mostSoFar;
  for (const { solved, coverage } of ceiling > 0n ? judge.trials(ceiling, 'longest') : []) {
    if (coverage >= request.outage) return { solved };
    most = longer(most, coverage);
    if (most + SECOND >= ceiling) break;
  }
  return { solved: undefined, most };
}

export function solveCover(request: CoverRequest): Cover {
  const judge = new Judge(request);
  const given = judge.coverage(request.resolved.policy);
  if (given !== undefined && given >= request.outage) return { solved: request.resolved };
  const cover = aimAtOutage(judge);
  return cover.solved ? cover : aimAtCeiling(judge, longer(given ?? 0n, cover.most));
}
