import { DAY, MINUTE, SECOND } from '../../common/duration.ts';
import { messageOf } from '../../common/problems.ts';
import { splitGcloudMap } from '../../common/values.ts';
import { GCLOUD_DURATIONS } from '../../policy/duration-syntax.ts';
import { SETTING_NAMES } from '../../policy/fields.ts';
import { checkPubsubTarget } from '../../rules/codes/pubsub-target.ts';
import type { Declaration, JobRequest, Value } from '../declaration.ts';
import { hasMember, member, type Tree } from '../formats/tree.ts';
import type { Context, FieldPaths, GcloudCommands, GcloudFlagSet, Place, Service } from './service.ts';
import { flagList } from './shared/gcloud-flags.ts';
import { GOOGLE_API, googleRecognizer, inTerraform, isInCollection, readRetryConfig } from './shared/google.ts';
import { settingValue, valueOf } from './shared/tree-values.ts';

type Target = 'http' | 'pubsub' | 'app-engine';

const FIELDS: FieldPaths = {
  maxRetryAttempts: 'retryCount',
  maxRetryDuration: 'maxRetryDuration',
  minBackoff: 'minBackoffDuration',
  maxBackoff: 'maxBackoffDuration',
  maxDoublings: 'maxDoublings',
};
const TARGET_FIELDS: Readonly<Record<string, Target>> = {
  httpTarget: 'http',
  pubsubTarget: 'pubsub',
  appEngineHttpTarget: 'app-engine',
};
const HTTP_DEADLINE = 3n * MINUTE;
const APP_ENGINE_DEADLINES = { shortest: 15n * SECOND, longest: DAY + 15n * SECOND };

/** Applies the rules that depend on the kind of target. */
function withTarget(job: Declaration, target: string | undefined): Declaration {
  return {
    ...job,
    // A Pub/Sub job ignores its deadline.
    values: target === 'pubsub' ? { ...job.values, attemptDeadline: undefined } : job.values,
    profileOverrides: target === 'app-engine' ? { deadlineRange: APP_ENGINE_DEADLINES } : undefined,
    defaultDeadline: target === 'http' ? HTTP_DEADLINE : undefined,
    checkPolicy: () => checkPubsubTarget(target, job.line),
  };
}

function targetOf(job: Tree): { readonly kind: Target; readonly tree: Tree } | undefined {
  for (const [key, kind] of Object.entries(TARGET_FIELDS)) {
    const tree = member(job, key);
    if (tree) return { kind, tree };
  }
  return undefined;
}

function isJob(object: Tree): boolean {
  const schedule = member(object, 'schedule');
  // In an API's description, `schedule` is a block that describes the field.
  const hasSchedule = schedule !== undefined && !schedule.members;
  // Cloud Run and others name their jobs in the same way.
  if (isInCollection(object, 'jobs')) return hasSchedule || hasMember(object, 'retryConfig');
  return hasSchedule && targetOf(object) !== undefined;
}

function requestInTarget(target: Tree): JobRequest {
  const headers = member(target, 'headers');
  const body = valueOf(member(target, 'body'));
  const method = valueOf(member(target, 'httpMethod'));
  return {
    url: valueOf(member(target, 'uri')),
    relativeUri: valueOf(member(target, 'relativeUri') ?? member(target, 'relativeURI')),
    method: method?.text === 'HTTP_METHOD_UNSPECIFIED' ? undefined : method,
    headers: (headers?.members ?? [headers]).flatMap((header) => valueOf(header) ?? []),
    body: body && { ...body, encoding: 'base64' },
    usesGoogleToken: (member(target, 'oidcToken') ?? member(target, 'oauthToken')) !== undefined,
  };
}

function readJob(job: Tree, place: Place, context: Context): Declaration {
  const shape = { profile: 'scheduler', fields: FIELDS, outerFields: ['attemptDeadline', 'timeZone'] } as const;
  const declaration = readRetryConfig(shape, job, place, context);
  const target = targetOf(job);
  return withTarget(
    {
      ...declaration,
      values: { ...declaration.values, attemptDeadline: settingValue(member(job, 'attemptDeadline')) },
      schedule: settingValue(member(job, 'schedule')),
      timeZone: settingValue(member(job, 'timeZone')),
      request: target && target.kind !== 'pubsub' ? requestInTarget(target.tree) : undefined,
    },
    target?.kind,
  );
}

function headersOf(flag: Value | undefined): Value[] {
  if (!flag) return [];
  try {
    return flag.unknown ? [flag] : splitGcloudMap(flag.text).map(([label, text]) => ({ label, text, line: flag.line }));
  } catch (error) {
    return [{ ...flag, unknown: `a list that gcloud refuses (${messageOf(error)})` }];
  }
}

function requestInFlags(given: ReadonlyMap<string, Value>): JobRequest {
  const [text, path] = [given.get('--message-body'), given.get('--message-body-from-file')];
  return {
    url: given.get('--uri'),
    relativeUri: given.get('--relative-url'),
    method: given.get('--http-method'),
    headers: headersOf(given.get('--headers') ?? given.get('--update-headers')),
    body: (text && { ...text, encoding: 'text' }) ?? (path && { ...path, encoding: 'path' }),
    usesGoogleToken: [...given.keys()].some((flag) => flag.endsWith('-service-account-email')),
  };
}

const TARGET_FLAGS: Readonly<Record<string, Target>> = { '--topic': 'pubsub', '--uri': 'http' };
const HEADER_FLAGS = { create: flagList('headers'), update: flagList('update-headers remove-headers') };

const gcloud: GcloudCommands = {
  path: ['scheduler', 'jobs'],
  profile: 'scheduler',
  noun: 'a job',
  dialect: { ...GOOGLE_API, durations: GCLOUD_DURATIONS },
  settings: SETTING_NAMES.filter((name) => name in FIELDS),
  kindSettings: ['attemptDeadline'],
  flags: {
    both: flagList('schedule time-zone description message-body message-body-from-file'),
    clearable: ['--time-zone'],
  },
  guesses: {
    '--body': '--message-body',
    '--data': '--message-body',
    '--message': '--message-body',
    '--body-file': '--message-body-from-file',
    '--url': '--uri',
    '--method': '--http-method',
    '--cron': '--schedule',
    '--timeout': '--attempt-deadline',
    '--service-account': '--oidc-service-account-email',
  },
  kinds: {
    http: {
      both: flagList(`uri http-method attempt-deadline oidc-service-account-email oidc-token-audience
        oauth-service-account-email oauth-token-scope`),
      clearable: flagList('auth-token headers message-body'),
      ...HEADER_FLAGS,
    },
    'app-engine': {
      both: flagList('http-method attempt-deadline relative-url service version'),
      clearable: flagList('headers message-body relative-url service'),
      ...HEADER_FLAGS,
    },
    pubsub: {
      both: flagList('topic'),
      clearable: ['--attributes'],
      create: flagList('attributes'),
      update: flagList('update-attributes remove-attributes'),
    },
  } satisfies Record<Target, GcloudFlagSet>,
  distinctiveFlags: flagList('schedule uri topic'),
  complete: (declaration, given, kind) =>
    withTarget(
      {
        ...declaration,
        schedule: given.get('--schedule'),
        timeZone: given.get('--time-zone'),
        request: kind === 'pubsub' ? undefined : requestInFlags(given),
      },
      kind ?? Object.entries(TARGET_FLAGS).find(([flag]) => given.has(flag))?.[1],
    ),
};

export const cloudScheduler: Service = {
  title: 'Scheduler job',
  fields: FIELDS,
  prefilter:
    /retry_?config|(http|pubsub)_?target|CloudSchedulerJob|locations\/[^/\n]{1,99}\/jobs\/|--(max-retry-|m(in|ax)-backoff|max-doublings)[\w-]*["']?:/i,
  recognize: googleRecognizer(['CloudSchedulerJob'], isJob, readJob),
  retryConfigResource: {
    profile: 'scheduler',
    noun: 'a job',
    fields: FIELDS,
    distinctiveField: 'schedule',
    read: readJob,
  },
  terraform: { google_cloud_scheduler_job: inTerraform(readJob) },
  gcloud,
};
