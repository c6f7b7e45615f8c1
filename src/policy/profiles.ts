import { DAY, HOUR, MILLISECOND, MINUTE, type Nanos, SECOND } from '../common/duration.ts';
import type { Condition } from './conditions.ts';
import { type DurationSyntax, GCLOUD_DURATIONS, PROTOBUF_DURATIONS } from './duration-syntax.ts';
import type { Jitter } from './jitter.ts';

type OptionalField = (typeof LACKED_BY_GOOGLE)[number] | 'maxDoublings' | 'attemptDeadline';

export interface Profile {
  /** What it models, as messages call it. */
  readonly service: string;
  readonly defaultRetries: number;
  /** The default count when a duration is set. */
  readonly defaultRetriesWithDuration: number;
  /** It applies if no count, duration or timeout is set. With a timeout alone, such a profile has no limit of its own. */
  readonly defaultDuration?: Nanos;
  /** One last wait is shortened, so that an attempt starts exactly at the end of the duration. */
  readonly fillsDuration?: boolean;
  /** A failure means "not yet", so one that is like the one before gets no status line. */
  readonly isPolling?: boolean;
  /** The highest count it takes, which also bounds a duration that has no count. */
  readonly mostRetries: number | null;
  readonly takesDuration: boolean;
  readonly minBackoff: Nanos;
  readonly maxBackoff: { readonly fixed: Nanos } | { readonly timesMinBackoff: bigint };
  /** Null doubles until the maximum. */
  readonly maxDoublings: number | null;
  /** The linear step is min × 2^n, where n is the doublings but at least this. */
  readonly leastStepExponent: number;
  readonly jitter: Jitter;
  readonly retryOn: readonly Condition[];
  readonly retryStatusCodes: readonly number[];
  /** It never retries a response that carries `x-envoy-ratelimited`, unless the condition is `any`. */
  readonly stopsWhenRateLimited?: boolean;
  /** Its default conditions include any failure that carries `Retry-After`. */
  readonly retriesWhenInvited?: boolean;
  /** A scheduled time that the clocks jump over is skipped. Otherwise it runs once they have jumped. */
  readonly skipsMissingTimes?: boolean;
  /** A lost connection meets the condition `unavailable`. */
  readonly takesBreakageAsUnavailable?: boolean;
  /** The service has too few defaults for flags alone, so only a file can pick the profile. */
  readonly needsFile?: boolean;

  // The rest affect only warnings, and how a policy is solved and written out.
  /** By setting, what a config file calls it. Advice otherwise names the flag. */
  readonly settingNames?: Readonly<Record<string, string | undefined>> | undefined;
  /** The service refuses a retry duration with a fraction of a second. */
  readonly needsWholeDuration?: boolean;
  /** How long the service keeps a task, whatever its policy says. */
  readonly taskLifetime?: Nanos | undefined;
  /** How its count is usually given, if not as retries. */
  readonly countSetting?: 'maxAttempts' | 'tries';
  /** The fields that the service has no setting for. */
  readonly lacks?: readonly OptionalField[];
  /** How a duration must be spelt on the service's gcloud command line. */
  readonly gcloudDurations?: DurationSyntax;
  /** The service reads a backoff or doublings of zero as unset. */
  readonly readsZeroAsUnset?: boolean;
  /** The attempt deadlines that the service takes, if it has that setting. */
  readonly deadlineRange?: { readonly shortest: Nanos; readonly longest: Nanos };
  /** How to get retries back, where something other than the count has turned them off. */
  readonly howToRetry?: string | undefined;
  /** The highest count that the service recommends. */
  readonly advisedRetries?: number;
  /** A sentence to add when a count and a duration together give more than `mostRetries`. */
  readonly pastMostRetriesNote?: string;
  /** The sources disagree on its linear step. */
  readonly hasUncertainStep?: boolean;
}

const LACKED_BY_GOOGLE = [
  'linearStep',
  'delays',
  'multiplier',
  'jitter',
  'timeout',
  'retryOn',
  'retryStatusCodes',
] as const;

const ROWS = {
  scheduler: {
    service: 'Cloud Scheduler',
    defaultRetries: 0,
    defaultRetriesWithDuration: 0,
    mostRetries: 5,
    takesDuration: true,
    minBackoff: 5n * SECOND,
    maxBackoff: { fixed: HOUR },
    maxDoublings: 5,
    leastStepExponent: 3,
    jitter: 'none',
    retryOn: ['any'],
    retryStatusCodes: [],
    skipsMissingTimes: true,
    needsWholeDuration: true,
    lacks: LACKED_BY_GOOGLE,
    gcloudDurations: GCLOUD_DURATIONS,
    readsZeroAsUnset: true,
    deadlineRange: { shortest: 15n * SECOND, longest: 30n * MINUTE },
    pastMostRetriesNote: "Google's examples mention five at most, but its rule for both limits allows more.",
    hasUncertainStep: true,
  },
  gateway: {
    service: 'the API gateway',
    defaultRetries: 2,
    defaultRetriesWithDuration: 2,
    mostRetries: 10,
    takesDuration: false,
    minBackoff: 25n * MILLISECOND,
    maxBackoff: { timesMinBackoff: 10n },
    maxDoublings: null,
    leastStepExponent: 0,
    jitter: 'full',
    retryOn: ['connect-failure', 'refused-stream', 'unavailable', 'cancelled', 'retriable-status-codes'],
    retryStatusCodes: [],
    stopsWhenRateLimited: true,
    lacks: ['maxDoublings', 'linearStep', 'delays', 'multiplier', 'jitter'],
    advisedRetries: 2,
  },
  tasks: {
    service: 'Cloud Tasks',
    defaultRetries: 99,
    defaultRetriesWithDuration: 99,
    mostRetries: null,
    takesDuration: true,
    minBackoff: 100n * MILLISECOND,
    maxBackoff: { fixed: HOUR },
    maxDoublings: 16,
    leastStepExponent: 0,
    jitter: 'none',
    retryOn: ['any'],
    retryStatusCodes: [],
    countSetting: 'maxAttempts',
    lacks: [...LACKED_BY_GOOGLE, 'attemptDeadline'],
    // `gcloud tasks` hands durations to the API unchanged.
    gcloudDurations: PROTOBUF_DURATIONS,
    taskLifetime: 31n * DAY,
    readsZeroAsUnset: true,
  },
  local: {
    service: 'your own scripts',
    defaultRetries: 3,
    defaultRetriesWithDuration: 0,
    mostRetries: null,
    takesDuration: true,
    minBackoff: SECOND,
    maxBackoff: { timesMinBackoff: 60n },
    maxDoublings: null,
    leastStepExponent: 0,
    jitter: 'none',
    retryOn: ['5xx', 'retriable-status-codes', 'unavailable', 'resource-exhausted', 'deadline-exceeded'],
    retryStatusCodes: [408, 429],
    retriesWhenInvited: true,
    countSetting: 'tries',
    fillsDuration: true,
  },
  poll: {
    service: 'waiting until something is ready',
    defaultRetries: 0,
    defaultRetriesWithDuration: 0,
    defaultDuration: MINUTE,
    mostRetries: null,
    takesDuration: true,
    minBackoff: 100n * MILLISECOND,
    maxBackoff: { timesMinBackoff: 10n },
    maxDoublings: null,
    leastStepExponent: 0,
    jitter: 'none',
    retryOn: ['any'],
    retryStatusCodes: [],
    fillsDuration: true,
    isPolling: true,
    countSetting: 'tries',
  },
  grpc: {
    service: 'gRPC',
    defaultRetries: 0,
    defaultRetriesWithDuration: 0,
    mostRetries: 4,
    takesDuration: false,
    // A service config must set both, so these two stand in only for a value that is in error.
    minBackoff: 0n,
    maxBackoff: { timesMinBackoff: 1n },
    maxDoublings: null,
    leastStepExponent: 0,
    jitter: '20%',
    retryOn: [],
    retryStatusCodes: [],
    takesBreakageAsUnavailable: true,
    needsFile: true,
  },
  pubsub: {
    service: 'Pub/Sub',
    defaultRetries: 4,
    defaultRetriesWithDuration: 4,
    mostRetries: null,
    takesDuration: false,
    minBackoff: 10n * SECOND,
    maxBackoff: { fixed: 10n * MINUTE },
    maxDoublings: null,
    leastStepExponent: 0,
    jitter: 'none',
    retryOn: ['any'],
    retryStatusCodes: [],
    needsFile: true,
  },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof ROWS;
export const PROFILES: Record<ProfileName, Profile> = ROWS;
/** Those that `--profile` takes. */
export const PROFILE_NAMES = Object.keys(ROWS)
  .filter((name): name is ProfileName => name in ROWS)
  .filter((name) => !PROFILES[name].needsFile);
