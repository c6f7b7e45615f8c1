// A policy as flags or as Terraform, which read back as the same timeline.
import { DAY, formatDuration, MILLISECOND, type Nanos, SECOND } from '../../common/duration.ts';
import { Problems, UsageError } from '../../common/problems.ts';
import { snakeCase } from '../../config/formats/tree.ts';
import { SERVICES } from '../../config/services/all-services.ts';
import type { FieldPaths } from '../../config/services/service.ts';
import type { Plan } from '../../plan/preview.ts';
import { inSeconds, PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import { BACKOFF_FIELDS, FIELD_NAMES, SETTING_NAMES } from '../../policy/fields.ts';
import { fieldOf, originOf, type Policy, type Resolved, type SettingName } from '../../policy/policy.ts';
import { PROFILES } from '../../policy/profiles.ts';
import { haveSameTimeline, readBack, spell, spellDuration } from '../../policy/spelling.ts';
import { ownFlags } from './own-flags.ts';

/** The fields of the service's retry config, if the profile is that of a Google service. */
function fieldsOf({ profile }: Policy): FieldPaths | undefined {
  return SERVICES.find(({ retryConfigResource }) => retryConfigResource?.profile === profile)?.retryConfigResource
    ?.fields;
}

function refuseWhatIsLacking({ policy, settings }: Resolved, problems: Problems): void {
  const { service, lacks = [], deadlineRange } = PROFILES[policy.profile];
  const defaults = readBack(policy, []) ?? policy;
  for (const field of lacks.filter((each) => !['delays', 'multiplier', 'linearStep'].includes(each))) {
    if (spell(policy, field) !== spell(defaults, field)) {
      problems.add(`${service} has no ${FIELD_NAMES[field].flag}; drop it`);
    }
  }
  for (const field of BACKOFF_FIELDS.filter((each) => policy[each] !== null && Number(policy[each]) === 0)) {
    problems.add(`${service} reads ${FIELD_NAMES[field].flag} 0 as unset, and would use its default; raise it`);
  }
  if (policy.maxRetryDuration % SECOND !== 0n) {
    problems.add(`${service} takes --max-retry-duration in whole seconds; round it`);
  }
  const deadline = settings.attemptDeadline ? policy.attemptDeadline : null;
  if (deadlineRange && deadline !== null && (deadline < deadlineRange.shortest || deadline > deadlineRange.longest)) {
    const range = `${formatDuration(deadlineRange.shortest)} to ${formatDuration(deadlineRange.longest)}`;
    problems.add(`${service} takes an --attempt-deadline of ${range}; change it`);
  }
}

/** The policy in the service's own fields. All are written, since an update keeps any that is left out. */
function asTheServiceHasIt(resolved: Resolved, fields: FieldPaths): { policy: Policy; names: SettingName[] } {
  const problems = new Problems();
  refuseWhatIsLacking(resolved, problems);
  problems.throwIfAny();
  const names = SETTING_NAMES.filter((name) => name in fields);
  const isCount = (name: SettingName): number => Number(fieldOf(name) === 'maxRetryAttempts');
  const policy = readBack(resolved.policy, names);
  if (!policy || !haveSameTimeline(resolved.policy, policy)) {
    const field = (['multiplier', 'delays'] as const).find((each) => resolved.policy[each]) ?? 'linearStep';
    const { service } = PROFILES[resolved.policy.profile];
    problems.add(`${service} has no ${FIELD_NAMES[field].flag}; use --min-backoff, --max-backoff and --max-doublings`);
    throw problems.toError();
  }
  const hasDeadline = originOf(resolved.settings, 'attemptDeadline') !== 'default';
  return {
    policy: { ...policy, attemptDeadline: hasDeadline ? resolved.policy.attemptDeadline : null },
    names: names.toSorted((a, b) => isCount(b) - isCount(a)),
  };
}

/** gcloud rounds what is finer than this, and what is longer than a year. */
function spellForGcloud(duration: Nanos): string {
  if (duration % MILLISECOND === 0n && duration <= 365n * DAY) return spellDuration(duration);
  throw new UsageError([`gcloud would round ${formatDuration(duration)}; --format terraform keeps it exact`]);
}

export function planAsFlags(plan: Plan): string {
  const { resolved } = plan.request;
  const fields = fieldsOf(resolved.policy);
  if (!fields) {
    return `${ownFlags(plan, true)
      .map(({ text }) => text)
      .join(' ')}\n`;
  }
  const { policy, names } = asTheServiceHasIt(resolved, fields);
  const writeDuration = PROFILES[policy.profile].gcloudDurations === PROTOBUF_DURATIONS ? inSeconds : spellForGcloud;
  const flags = [...names, 'attemptDeadline' as const].flatMap((name) => {
    const text = spell(policy, name, writeDuration);
    return text === undefined ? [] : `${FIELD_NAMES[name].flag}=${text}`;
  });
  return `${flags.join(' ')}\n`;
}

export function planAsTerraform({ request: { resolved } }: Plan): string {
  const fields = fieldsOf(resolved.policy);
  if (!fields) {
    const { profile } = resolved.policy;
    throw new UsageError([
      `the ${profile} profile has no retry_config; use --profile scheduler or tasks, or --format flags`,
    ]);
  }
  const { policy, names } = asTheServiceHasIt(resolved, fields);
  const valueOf = (name: SettingName): string | undefined =>
    spell(policy, name, (duration) => `"${inSeconds(duration)}"`)?.replace('unlimited', '-1');
  const keyOf = (name: SettingName): string => snakeCase(fields[name] ?? name);
  const width = Math.max(...names.map((name) => keyOf(name).length));
  const deadline = valueOf('attemptDeadline');
  return [
    ...(deadline ? [`${keyOf('attemptDeadline')} = ${deadline}`, ''] : []),
    'retry_config {',
    ...names.map((name) => `  ${keyOf(name).padEnd(width)} = ${valueOf(name)}`),
    '}\n',
  ].join('\n');
}
