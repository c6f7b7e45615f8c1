import { basename } from 'node:path';
import type { Nanos } from '../common/duration.ts';
import type { Written } from '../common/problems.ts';
import type { DurationSyntax } from '../policy/duration-syntax.ts';
import type { Policy, SettingName } from '../policy/policy.ts';
import type { Profile, ProfileName } from '../policy/profiles.ts';
import type { Finding } from '../rules/all-rules.ts';

/** A value in a file. If `unknown` is set, it names what the value depends on, and the text is only for show. */
export interface Value extends Written {
  readonly line: number;
  readonly unknown?: string | undefined;
}

/** The request that a Cloud Scheduler job sends. */
export interface JobRequest {
  readonly url?: Value | undefined;
  /** An App Engine job's path and query. It has no URL. */
  readonly relativeUri?: Value | undefined;
  readonly method?: Value | undefined;
  /** Each is labelled with its name. */
  readonly headers: readonly Value[];
  readonly body?: (Value & { readonly encoding: 'base64' | 'text' | 'path' }) | undefined;
  readonly usesGoogleToken: boolean;
}

/** What a service makes of a zero: it uses its default, turns the setting off, or gives an error. */
export type ZeroMeaning = 'default' | 'off' | { readonly refusal: string };

/** How a service reads the values in a file. */
export interface Dialect {
  readonly durations: DurationSyntax;
  /** For a setting that is not listed, zero is zero. */
  readonly zero: Partial<Record<SettingName, ZeroMeaning>>;
  /** Runs first. It throws BadValue for what the service refuses, and rewrites a form that only this service has. */
  readonly prepare?: Partial<Record<SettingName, (text: string) => string>>;
}

/** A retry policy as a file writes it, before its values are parsed. Every service's reader gives these. */
export interface Declaration {
  readonly name: string;
  readonly line: number;
  readonly profile: ProfileName;
  /** Where the service's own defaults and limits differ from that profile's. */
  readonly profileOverrides?: Partial<Profile> | undefined;
  readonly dialect: Dialect;
  readonly values: Partial<Record<SettingName, Value>>;
  /** What this file would call each setting, for advice about one that it leaves out. Absent where they are flags. */
  readonly settingNames?: Partial<Record<SettingName, string>> | undefined;
  readonly findings: readonly Finding[];
  /** The service's own rules that need the resolved policy. */
  readonly checkPolicy?: ((policy: Policy) => Finding[]) | undefined;
  /** Why the waits cannot be worked out, if they cannot. Such a policy has a count, and no timeline. */
  readonly whyWaitsAreUnknown?: string | undefined;
  /** The deadline of the job's request, if it sets none. */
  readonly defaultDeadline?: Nanos | undefined;
  /** The timeout among its values is the service's default, not one that was written. */
  readonly hasDefaultTimeout?: boolean;
  readonly schedule?: Value | undefined;
  readonly timeZone?: Value | undefined;
  readonly request?: JobRequest | undefined;
}

export interface WrittenSchedule {
  readonly cron?: Written;
  readonly zone?: Written;
}

/** A job's schedule, if it is known and is cron. Any other only means that skipped runs are not looked for. */
export function scheduleIn({ schedule, timeZone }: Declaration): WrittenSchedule {
  if (timeZone?.unknown) return {};
  // Cloud Scheduler also takes App Engine's English schedules, such as `every 5 minutes` or `1,15 of month 09:00`.
  const isCron =
    schedule &&
    !schedule.unknown &&
    !schedule.text.includes('?') &&
    /^\s*[\d*][\d*,/-]*(\s|$)(?!.*\bof\b)/i.test(schedule.text);
  return { cron: isCron ? schedule : undefined, zone: timeZone?.text ? timeZone : undefined };
}

/** One run of `check`, for a reader whose files refer to each other. */
export interface Search {
  readonly files: readonly string[];
  /** A reader adds each file whose policies it gives through another of the files. */
  readonly judgedElsewhere: Set<string>;
}

export interface Source {
  /** `-` for stdin. */
  readonly path: string;
  readonly text: string;
  /** The user named this file, so a bare fragment in it is meant as a policy. In a folder, it could be another program's. */
  readonly isNamed: boolean;
  /** `--profile`, which picks the service of a fragment that fits more than one. */
  readonly profile: string | undefined;
  readonly search?: Search | undefined;
}

/** The name of a policy that has none of its own. */
export const fileName = ({ path }: Source): string => (path === '-' ? 'stdin' : basename(path).replace(/\.\w+$/, ''));
