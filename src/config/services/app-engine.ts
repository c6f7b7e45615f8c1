// queue.yaml and cron.yaml, read as `gcloud app deploy` hands them to Cloud Tasks and Cloud Scheduler.
import { HOUR, longer, MILLISECOND, type Nanos, parseDuration, SECOND, shorter } from '../../common/duration.ts';
import { BadValue } from '../../common/problems.ts';
import { parseCount } from '../../common/values.ts';
import { inSeconds } from '../../policy/duration-syntax.ts';
import type { Profile } from '../../policy/profiles.ts';
import { misplaced } from '../../rules/codes/misplaced-policy.ts';
import type { Declaration, Dialect, Value } from '../declaration.ts';
import { hasMember, member, type Tree } from '../formats/tree.ts';
import type { Context, FieldPaths, Service } from './service.ts';
import { blockErrors, invalid, namesIn, openBlockErrors, settingNamesLike } from './shared/blocks.ts';
import { GOOGLE_API } from './shared/google.ts';
import { misplacedErrors, misplacedPolicies, strayBlocksIn } from './shared/misplaced.ts';
import { durationOf, settingsIn, settingValue } from './shared/tree-values.ts';

const WAITS: FieldPaths = {
  minBackoff: 'minBackoffSeconds',
  maxBackoff: 'maxBackoffSeconds',
  maxDoublings: 'maxDoublings',
};
const QUEUE_FIELDS: FieldPaths = { maxRetryAttempts: 'taskRetryLimit', maxRetryDuration: 'taskAgeLimit', ...WAITS };
const CRON_FIELDS: FieldPaths = { maxRetryAttempts: 'jobRetryLimit', maxRetryDuration: 'jobAgeLimit', ...WAITS };
const PLACE = 'under retry_parameters, in an item of the list';
const DEFAULTS = { minBackoff: 100n * MILLISECOND, maxBackoff: HOUR, maxDoublings: 16 };

function bareSeconds(text: string): string {
  if (/^\+?(\d+\.?\d*|\.\d+)$/.test(text)) return inSeconds(parseDuration(text));
  throw new BadValue('App Engine takes a number of seconds with no unit, such as 2.5');
}

function ageLimit(text: string): string {
  if (!/^(\d+\.?\d*|\.\d+)[smhd]$/.test(text)) {
    throw new BadValue('App Engine takes one number with s, m, h or d, such as 2d');
  }
  const seconds = parseDuration(text) / SECOND;
  if (seconds === 0n) throw new BadValue('App Engine takes 1s or more; raise it, or leave it out');
  return `${seconds}s`;
}

const DIALECT: Dialect = {
  ...GOOGLE_API,
  prepare: {
    maxRetryAttempts: (text) => String(parseCount(text)),
    maxRetryDuration: ageLimit,
    minBackoff: bareSeconds,
    maxBackoff: bareSeconds,
  },
};

/** A default backoff gives way to the written one, so that the two stay in order. */
function defaultBackoffs({
  minBackoff,
  maxBackoff,
}: Declaration['values']): Pick<Profile, 'minBackoff' | 'maxBackoff'> {
  const nonZero = (value: Value | undefined): Nanos | undefined => durationOf(value) || undefined;
  return {
    minBackoff: shorter(DEFAULTS.minBackoff, nonZero(maxBackoff) ?? DEFAULTS.minBackoff),
    maxBackoff: { fixed: longer(DEFAULTS.maxBackoff, nonZero(minBackoff) ?? 0n) },
  };
}

const hasRetries = (entry: Tree): boolean => hasMember(entry, 'retryParameters');

function readEntry(
  entry: Tree,
  fields: FieldPaths,
  context: Context,
): Pick<Declaration, 'line' | 'dialect' | 'values' | 'settingNames' | 'findings'> {
  const block = member(entry, 'retryParameters');
  const names = namesIn(fields);
  return {
    line: entry.line,
    dialect: DIALECT,
    values: settingsIn(block, fields),
    settingNames: settingNamesLike('retry_parameters', fields),
    findings: [
      ...blockErrors(block, names, fields, context),
      ...openBlockErrors(entry, ['retryParameters']),
      ...misplacedErrors(entry, block, PLACE),
      ...names.flatMap((name) => member(entry, name) ?? []).map(({ key, line }) => misplaced(key, line, PLACE)),
    ],
  };
}

function readQueue(queue: Tree, context: Context): Declaration {
  const { values, findings, ...entry } = readEntry(queue, QUEUE_FIELDS, context);
  const { maxRetryAttempts: count, ...others } = values;
  const isPull = member(queue, 'mode')?.text === 'pull';
  const refused = Object.values(isPull ? others : {}).map(({ label, line }) =>
    invalid(`a pull queue takes no ${label}; remove it`, line),
  );
  return {
    ...entry,
    name: member(queue, 'name')?.text ?? '(no name)',
    profile: 'tasks',
    // A queue that says nothing of retries asks for no number of them, so it is not warned that tasks expire.
    profileOverrides: hasRetries(queue) ? defaultBackoffs(values) : { taskLifetime: undefined },
    values: count ? values : { ...values, maxAttempts: { label: 'task_retry_limit', text: '-1', line: queue.line } },
    findings: [...findings, ...refused],
    whyWaitsAreUnknown: isPull ? "a pull queue's workers choose when to lease a task" : undefined,
  };
}

function readJob(job: Tree, context: Context): Declaration {
  const entry = readEntry(job, CRON_FIELDS, context);
  const { minBackoff, maxBackoff } = defaultBackoffs(entry.values);
  const { values } = entry;
  return {
    ...entry,
    name: member(job, 'url')?.text ?? '(no name)',
    profile: 'scheduler',
    // gcloud fills in what is left out. It passes a zero on, and then Scheduler's own default applies.
    profileOverrides: {
      ...(durationOf(values.minBackoff) === 0n && values.maxBackoff ? {} : { minBackoff }),
      maxBackoff,
      ...(values.maxDoublings ? {} : { maxDoublings: DEFAULTS.maxDoublings }),
    },
    timeZone: settingValue(member(job, 'timezone')),
  };
}

const isQueue = (entry: Tree): boolean =>
  hasMember(entry, 'name') &&
  (hasRetries(entry) ||
    member(entry, 'mode')?.text === 'pull' ||
    /^[\d.]+\/[smhd]$/.test(member(entry, 'rate')?.text ?? ''));
const isJob = (entry: Tree): boolean =>
  hasMember(entry, 'url') && (hasRetries(entry) || /^every |\d:\d\d$/.test(member(entry, 'schedule')?.text ?? ''));

const FILES = [
  { key: 'queue', profile: 'tasks', isEntry: isQueue, read: readQueue },
  { key: 'cron', profile: 'scheduler', isEntry: isJob, read: readJob },
] as const;

export const appEngine: Service = {
  title: 'App Engine queue or cron job',
  fields: QUEUE_FIELDS,
  prefilter:
    /retry_parameters|\brate\W+[\d.]+\/[smhd]\b|\bmode\W+pull\b|\bschedule\W+(every |[\w, ]{1,99} \d\d?:\d\d)/i,
  recognize(object, name, context) {
    for (const { key, profile, isEntry, read } of FILES) {
      const entries = member(object, key)?.items;
      if (!entries?.some(isEntry)) continue;
      const outside = { ...object, members: object.members?.filter((each) => each.key !== key) };
      const stray = object.key === '' ? strayBlocksIn(outside, []) : [];
      return [...entries.map((entry) => read(entry, context)), ...misplacedPolicies(stray, { name, profile }, PLACE)];
    }
    return undefined;
  },
};
