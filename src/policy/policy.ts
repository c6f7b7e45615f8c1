import type { Condition } from './conditions.ts';
import type { Nanos } from '../common/duration.ts';
import type { Jitter } from './jitter.ts';
import type { Written } from '../common/problems.ts';
import type { Profile, ProfileName } from './profiles.ts';

export interface Policy {
  readonly profile: ProfileName;
  /** Retries after the first attempt. 0 is "not set", and null is unlimited. */
  readonly maxRetryAttempts: number | null;
  /** 0 is "not set". */
  readonly maxRetryDuration: Nanos;
  readonly minBackoff: Nanos;
  readonly maxBackoff: Nanos;
  /** Null doubles until the maximum, unless `delays` or `multiplier` is set. */
  readonly maxDoublings: number | null;
  /** Null where the doubling never ends. */
  readonly linearStep: Nanos | null;
  /** The waits in turn, of which the last repeats. With a multiplier, just the first wait. */
  readonly delays: readonly Nanos[] | null;
  readonly multiplier: number | null;
  readonly jitter: Jitter;
  readonly attemptDeadline: Nanos | null;
  readonly timeout: Nanos | null;
  readonly retryOn: readonly Condition[];
  readonly retryStatusCodes: readonly number[];
  /** `retryOn` was given, and so is the whole list. */
  readonly hasOwnConditions: boolean;
}

export type Field = Exclude<keyof Policy, 'profile' | 'hasOwnConditions'>;

/** What can be written down: the fields, and two ways to give the count that include the first attempt. */
export type SettingName = Field | 'maxAttempts' | 'tries';

export interface Setting extends Written {
  readonly origin: 'flag' | 'file' | 'solved';
}

export type Settings = Partial<Record<SettingName, Setting>>;
export type Origin = Setting['origin'] | 'default';

/** A policy, with the settings that it was made from. */
export interface Resolved {
  readonly policy: Policy;
  readonly settings: Settings;
  /** The profile with a service's own defaults and limits, if the policy came from a file. */
  readonly profile?: Profile;
}

export const fieldOf = (name: SettingName): Field =>
  name === 'maxAttempts' || name === 'tries' ? 'maxRetryAttempts' : name;

export function settingOf(settings: Settings, field: Field): Setting | undefined {
  return settings[field] ?? (field === 'maxRetryAttempts' ? (settings.maxAttempts ?? settings.tries) : undefined);
}

export function originOf(settings: Settings, field: Field): Origin {
  return settingOf(settings, field)?.origin ?? 'default';
}

/** Whether a limit of time can end its retries. */
export const isTimed = ({ maxRetryDuration, timeout }: Policy): boolean => maxRetryDuration > 0n || timeout !== null;
