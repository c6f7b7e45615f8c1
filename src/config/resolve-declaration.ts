// Reads a file's values as its service does, and lets flags override them.
import { parseDuration } from '../common/duration.ts';
import { BadValue, Problems } from '../common/problems.ts';
import { parseInteger } from '../common/values.ts';
import { spellingFault } from '../policy/duration-syntax.ts';
import { DURATION_FIELDS, FIELDS, SETTING_NAMES } from '../policy/fields.ts';
import { isReplaced } from '../policy/layers.ts';
import { type Field, fieldOf, type Resolved, type SettingName, settingOf, type Settings } from '../policy/policy.ts';
import { PROFILES } from '../policy/profiles.ts';
import { resolvePolicy } from '../policy/resolve.ts';
import type { Finding } from '../rules/all-rules.ts';
import { settingsFindings } from '../rules/apply.ts';
import { asInvalidValue } from '../rules/codes/invalid-value.ts';
import { zeroReadAsDefault } from '../rules/codes/zero-is-default.ts';
import type { Declaration, Dialect, Value } from './declaration.ts';

export interface ResolvedDeclaration extends Resolved {
  /** All but those that need the timeline or the schedule. */
  readonly findings: readonly Finding[];
  /** The values that cannot be known and that no flag supplies. */
  readonly unresolved: ReadonlyMap<SettingName, Value>;
  /** The fields whose value in `policy` is a placeholder, because the file's is wrong or unknown. */
  readonly doubtful: ReadonlySet<Field>;
}

/** A value as its service reads it: some text, or nothing because zero stands for the default or for "off". */
type Reading = { readonly text: string } | 'default' | 'off';

/** Used for a backoff that is wrong or unknown, so that the other is not reported as out of order. */
const PLACEHOLDERS: Partial<Record<SettingName, string>> = { minBackoff: '0s', maxBackoff: '315576000000s' };

function readZero(name: SettingName, text: string, { zero }: Dialect): Reading {
  const meaning = zero[name];
  if (typeof meaning === 'object') throw new BadValue(meaning.refusal);
  return meaning ?? { text };
}

function read(name: SettingName, { label, text: written }: Value, dialect: Dialect): Reading {
  const text = dialect.prepare?.[name]?.(written) ?? written;
  if (name === 'retryOn' || name === 'retryStatusCodes' || name === 'multiplier') return { text };
  if (DURATION_FIELDS.some((field) => field === name)) {
    const duration = parseDuration(text);
    const fault = spellingFault(text, dialect.durations);
    if (fault) throw new BadValue(fault);
    return duration === 0n ? readZero(name, text, dialect) : { text };
  }
  const isFlag = label.startsWith('--');
  if (isFlag && text === 'unlimited') return { text };
  // JSON has one kind of number, so to an API 3.0 is a whole one.
  const digits = isFlag ? text : text.replace(/\.0+$/, '');
  return parseInteger(digits) === 0 ? readZero(name, digits, dialect) : { text: digits };
}

/** The file's values that no flag replaces. */
function valuesInEffect({ values }: Declaration, flags: Settings): [SettingName, Value][] {
  return SETTING_NAMES.flatMap((name): [SettingName, Value][] => {
    const value = values[name];
    return value && !isReplaced(name, values, flags) ? [[name, value]] : [];
  });
}

function namesByField({ settingNames = {} }: Declaration): Record<string, string> {
  return Object.fromEntries(
    SETTING_NAMES.flatMap((name) => (settingNames[name] ? [[fieldOf(name), settingNames[name]]] : [])),
  );
}

export function resolveDeclaration(
  declaration: Declaration,
  flags: Settings = {},
  profileName = declaration.profile,
): ResolvedDeclaration {
  const problems = new Problems();
  const values = valuesInEffect(declaration, flags);
  const settings = { ...flags };
  const doubtful = new Set<Field>();
  const zeros: Finding[] = [];

  for (const [name, value] of values) {
    const reading = value.unknown ? undefined : problems.parse(value, () => read(name, value, declaration.dialect));
    const text = typeof reading === 'string' ? undefined : (reading?.text ?? PLACEHOLDERS[name]);
    if (text !== undefined) settings[name] = { ...value, text, origin: 'file' };
    if (!reading) doubtful.add(fieldOf(name));
    if (reading === 'default') zeros.push(zeroReadAsDefault(value));
  }

  const overrides = {
    ...(profileName === declaration.profile && declaration.profileOverrides),
    settingNames: namesByField(declaration),
  };
  const profile = { ...PROFILES[profileName], ...overrides };
  const written = resolvePolicy(profileName, settings, problems, overrides);
  const defaultDeadline = doubtful.has('attemptDeadline') ? undefined : declaration.defaultDeadline;
  const policy = { ...written, attemptDeadline: written.attemptDeadline ?? defaultDeadline ?? null };
  for (const field of FIELDS) if (problems.hasRefused(settingOf(settings, field))) doubtful.add(field);
  if (declaration.whyWaitsAreUnknown) doubtful.add('maxDoublings').add('multiplier').add('jitter');
  // These defaults are worked out from other fields.
  if (doubtful.has('minBackoff') || doubtful.has('maxDoublings')) doubtful.add('linearStep');
  if (doubtful.has('minBackoff') && 'timesMinBackoff' in profile.maxBackoff && !settings.maxBackoff) {
    doubtful.add('maxBackoff');
  }

  return {
    policy,
    settings,
    profile,
    findings: [
      ...zeros,
      ...declaration.findings,
      ...problems.found.map(asInvalidValue),
      ...settingsFindings({ policy, settings, profile }),
      ...(declaration.checkPolicy?.(policy) ?? []),
    ],
    unresolved: new Map(values.filter(([, value]) => value.unknown)),
    doubtful,
  };
}
