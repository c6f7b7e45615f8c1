import { type Nanos, parseDuration, parsePositiveDuration } from '../common/duration.ts';
import { BadValue, type Problems } from '../common/problems.ts';
import { parseInteger, splitList } from '../common/values.ts';
import { parseConditions, parseStatusCodes } from './conditions.ts';
import { SETTING_NAMES } from './fields.ts';
import { parseJitter } from './jitter.ts';
import { contradict } from './layers.ts';
import { fieldOf, type Policy, type Setting, settingOf, type Settings } from './policy.ts';
import { type Profile, type ProfileName, PROFILES } from './profiles.ts';
import { resolveWaits, type WaitFields } from './resolve-waits.ts';

type Limits = Pick<Policy, 'maxRetryAttempts' | 'maxRetryDuration'>;
type Conditions = Pick<Policy, 'retryOn' | 'retryStatusCodes' | 'hasOwnConditions'>;

/** Reads the count as retries, whether or not the written number includes the first attempt. */
function parseRetries(
  { service, mostRetries, takesDuration }: Profile,
  count: Setting,
  settings: Settings,
): number | null {
  const { text, origin } = count;
  const firstAttempt = count === settings.maxRetryAttempts ? 0 : 1;
  const isCloudTasks = count === settings.maxAttempts;
  const written = text === 'unlimited' ? null : parseInteger(text);
  const retries = written === null || (isCloudTasks && written === -1) ? null : written - firstAttempt;
  const range = `${service} allows ${firstAttempt} to ${(mostRetries ?? 0) + firstAttempt}`;
  if (retries !== null && retries < 0) {
    const open = firstAttempt ? 'it counts the first attempt, so use 1 or more,' : 'use 0 or more,';
    throw new BadValue(`too low; ${mostRetries === null ? `${open}${isCloudTasks ? ' -1' : ''} or unlimited` : range}`);
  }
  if (mostRetries !== null && (retries === null || retries > mostRetries)) {
    const inFile = takesDuration ? 'lower it, and add a duration for more retries' : 'lower it';
    const wayOut = origin === 'flag' ? '--profile local has no cap' : inFile;
    throw new BadValue(`${range}; ${wayOut}`);
  }
  return retries;
}

/** The limits where no count is set. `listed` is the length of a list of delays. */
function defaultLimits(profile: Profile, settings: Settings, duration: Nanos, listed: number): Limits {
  if (duration > 0n) return { maxRetryAttempts: profile.defaultRetriesWithDuration, maxRetryDuration: duration };
  if (listed > 1) return { maxRetryAttempts: listed, maxRetryDuration: 0n };
  if (profile.defaultDuration && settings.timeout) return { maxRetryAttempts: null, maxRetryDuration: 0n };
  return { maxRetryAttempts: profile.defaultRetries, maxRetryDuration: profile.defaultDuration ?? 0n };
}

function resolveLimits(profile: Profile, settings: Settings, problems: Problems, listed: number): Limits {
  const maxRetryDuration =
    problems.parse(settings.maxRetryDuration, (text) => {
      const duration = parseDuration(text);
      if (duration === 0n || profile.takesDuration) return duration;
      throw new BadValue(`${profile.service} has no retry duration; use --timeout, or --profile local`);
    }) ?? 0n;
  const count = settingOf(settings, 'maxRetryAttempts');
  const retries = count && problems.parse(count, () => parseRetries(profile, count, settings));
  if (retries !== undefined) return { maxRetryAttempts: retries, maxRetryDuration };

  const limits = defaultLimits(profile, settings, maxRetryDuration, listed);
  if (!count && settings.delays && (limits.maxRetryAttempts ?? 0) > (profile.mostRetries ?? Infinity)) {
    const most = `${profile.service} allows ${profile.mostRetries} retries`;
    problems.reject(settings.delays, `${most}; shorten the list, or use --profile local`);
  }
  return limits;
}

/** The fields that say how many retries there are, and when. */
export function resolveTiming(profile: Profile, settings: Settings, problems: Problems): Limits & WaitFields {
  const listed = splitList(settings.delays?.text ?? '').length;
  return { ...resolveLimits(profile, settings, problems, listed), ...resolveWaits(profile, settings, problems) };
}

function refuseContradictions(settings: Settings, problems: Problems): void {
  const given = SETTING_NAMES.flatMap((name) => (settings[name] ? [{ name, setting: settings[name] }] : []));
  for (const [index, { name, setting }] of given.entries()) {
    for (const earlier of given.slice(0, index).filter((other) => contradict(name, other.name, settings))) {
      const what = fieldOf(name) === 'maxRetryAttempts' ? 'the same count' : 'the waits in another way';
      problems.reject(setting, `cannot be used with ${earlier.setting.label}, which sets ${what}; keep one`);
    }
  }
}

function resolveConditions(profile: Profile, settings: Settings, problems: Problems): Conditions {
  const chosen = problems.parse(settings.retryOn, parseConditions);
  const inline = chosen?.filter((item) => typeof item === 'number') ?? [];
  const retryOn = [
    ...new Set(chosen?.map((item) => (typeof item === 'number' ? 'retriable-status-codes' : item)) ?? profile.retryOn),
  ];
  const takesStatuses = retryOn.includes('retriable-status-codes');
  const listed = problems.parse(settings.retryStatusCodes, (text) => {
    const statuses = parseStatusCodes(text);
    const conditionsWereRefused = settings.retryOn && !chosen;
    if (takesStatuses || conditionsWereRefused || settings.retryStatusCodes?.origin === 'file') return statuses;
    throw new BadValue('statuses need their condition; put them in --retry-on, or add retriable-status-codes to it');
  });
  // Statuses in --retry-on stand alone, unless the condition is named there too.
  const isNamed = (chosen ?? profile.retryOn).includes('retriable-status-codes');
  const implied = isNamed || settings.retryStatusCodes?.origin === 'flag' ? (listed ?? profile.retryStatusCodes) : [];
  const retryStatusCodes = takesStatuses ? [...new Set([...inline, ...implied])] : [];
  const retriesNothing = takesStatuses && retryOn.length === 1 && retryStatusCodes.length === 0;
  if (retriesNothing && settings.retryOn?.origin === 'flag' && !settings.retryStatusCodes) {
    problems.reject(settings.retryOn, 'no statuses are listed, so nothing would be retried; add --retry-status-codes');
  }
  return { retryOn, retryStatusCodes, hasOwnConditions: chosen !== undefined };
}

/**
 * Validates the settings and fills in the defaults. A refused value is recorded in `problems` and its default
 * stands in, so that the caller can go on looking for mistakes.
 */
export function resolvePolicy(
  name: ProfileName,
  settings: Settings,
  problems: Problems,
  overrides?: Partial<Profile>,
): Policy {
  const profile = { ...PROFILES[name], ...overrides };
  refuseContradictions(settings, problems);
  return {
    profile: name,
    ...resolveTiming(profile, settings, problems),
    jitter: problems.parse(settings.jitter, parseJitter) ?? profile.jitter,
    attemptDeadline: problems.parse(settings.attemptDeadline, parsePositiveDuration) ?? null,
    timeout: problems.parse(settings.timeout, parsePositiveDuration) ?? null,
    ...resolveConditions(profile, settings, problems),
  };
}
