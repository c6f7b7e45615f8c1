// A subscription's dead-letter policy gives the count, and its retry policy the shortest and longest wait.
import { MINUTE, parseDuration } from '../../common/duration.ts';
import { BadValue } from '../../common/problems.ts';
import { parseInteger } from '../../common/values.ts';
import { GCLOUD_DURATIONS, PROTOBUF_DURATIONS } from '../../policy/duration-syntax.ts';
import { misplaced } from '../../rules/codes/misplaced-policy.ts';
import type { Declaration, Dialect, Value } from '../declaration.ts';
import { camelCase, member, type Tree } from '../formats/tree.ts';
import type { Context, FieldPaths, GcloudCommands, Place, Service } from './service.ts';
import { blockErrors, invalid, namesIn, openBlockErrors } from './shared/blocks.ts';
import { flagList } from './shared/gcloud-flags.ts';
import { kubernetesObject } from './shared/kubernetes.ts';
import { misplacedErrors } from './shared/misplaced.ts';
import { settingsIn, unknownValue } from './shared/tree-values.ts';

const WAITS: FieldPaths = { minBackoff: 'minimumBackoff', maxBackoff: 'maximumBackoff' };
const COUNT: FieldPaths = { tries: 'maxDeliveryAttempts' };
const DEFAULT_ATTEMPTS = 5;

function backoff(text: string): string {
  if (parseDuration(text) > 10n * MINUTE) throw new BadValue('Pub/Sub takes 0s to 600s; lower it');
  return text;
}

function attempts(text: string): string {
  const count = parseInteger(text.replace(/\.0+$/, ''));
  if (count < DEFAULT_ATTEMPTS || count > 100) throw new BadValue('out of range; Pub/Sub takes 5 to 100');
  return String(count);
}

const API: Dialect = {
  durations: PROTOBUF_DURATIONS,
  zero: { tries: 'default' },
  prepare: { minBackoff: backoff, maxBackoff: backoff, tries: (text) => (text === '0' ? text : attempts(text)) },
};
const FLAGS: Dialect = {
  durations: { ...GCLOUD_DURATIONS, pattern: new RegExp(String.raw`^[\d.]+$|${GCLOUD_DURATIONS.pattern.source}`, 'i') },
  zero: {},
  prepare: { ...API.prepare, tries: attempts },
};

interface Parts {
  readonly hasRetryPolicy: boolean;
  readonly hasDeadLetters: boolean;
}

function subscription(declaration: Declaration, { hasRetryPolicy, hasDeadLetters }: Parts): Declaration {
  // Without dead letters, deliveries go on until the message expires.
  const unlimited: Value = { label: 'the count', text: '-1', line: declaration.line };
  const { values } = declaration;
  return {
    ...declaration,
    profileOverrides: hasRetryPolicy ? undefined : { minBackoff: 0n, maxBackoff: { fixed: 0n } },
    values: hasDeadLetters ? values : { ...values, maxAttempts: unlimited },
    whyWaitsAreUnknown: 'Google does not say how Pub/Sub spaces its deliveries',
  };
}

/** A subscription that sets neither policy has nothing to check. */
function readSubscription(resource: Tree, { name, line }: Place, context: Context): Declaration | undefined {
  const [retry, deadLetters] = ['retryPolicy', 'deadLetterPolicy'].map((key) => member(resource, key));
  const outside = (fields: FieldPaths): Tree[] =>
    namesIn(fields).flatMap((key) => resource.members?.find((each) => camelCase(each.key) === key) ?? []);
  const findings = [
    ...blockErrors(retry, namesIn(WAITS), WAITS, context),
    ...blockErrors(deadLetters, [...namesIn(COUNT), 'deadLetterTopic', 'deadLetterTopicRef'], COUNT, context),
    ...openBlockErrors(resource, ['retryPolicy', 'deadLetterPolicy']),
    ...misplacedErrors(resource, retry, 'in the retry policy, directly under the subscription'),
    ...outside(WAITS).map((field) => misplaced(field.key, field.line, 'in the retry policy')),
    ...outside(COUNT).map((field) => misplaced(field.key, field.line, 'in the dead-letter policy')),
  ];
  if (!retry && !deadLetters && findings.length === 0) return undefined;
  const values = { ...settingsIn(retry, WAITS), ...settingsIn(deadLetters, COUNT) };
  return subscription(
    { name: name.slice(name.lastIndexOf('/') + 1), line, profile: 'pubsub', dialect: API, values, findings },
    { hasRetryPolicy: retry !== undefined, hasDeadLetters: deadLetters !== undefined },
  );
}

const SWITCHES = flagList(`bigtable-use-row-key-schema bigtable-write-metadata cloud-storage-use-topic-schema
  cloud-storage-write-metadata drop-unknown-fields enable-exactly-once-delivery push-no-wrapper
  push-no-wrapper-write-metadata retain-acked-messages use-table-schema use-topic-schema write-metadata`);
const POLICY_FLAGS = flagList('min-retry-delay max-retry-delay max-delivery-attempts dead-letter-topic');

function readFlags(declaration: Declaration, given: ReadonlyMap<string, Value>): Declaration {
  const [minBackoff, maxBackoff, tries, topic] = POLICY_FLAGS.map((flag) => given.get(flag));
  const anyFlags = given.get('');
  const doubt = anyFlags && unknownValue('--max-delivery-attempts', anyFlags.line, anyFlags.unknown ?? anyFlags.text);
  const lacksTopic = tries && !topic && !doubt;
  const errors = lacksTopic ? [invalid(`${tries.label} needs --dead-letter-topic; add it`, tries.line)] : [];
  return subscription(
    {
      ...declaration,
      values: { minBackoff, maxBackoff, tries: doubt ?? tries },
      findings: [...declaration.findings, ...errors],
    },
    {
      hasRetryPolicy: (minBackoff ?? maxBackoff) !== undefined,
      hasDeadLetters: (tries ?? topic ?? doubt) !== undefined,
    },
  );
}

const gcloud: GcloudCommands = {
  path: ['pubsub', 'subscriptions'],
  profile: 'pubsub',
  noun: 'a subscription',
  dialect: FLAGS,
  settings: [],
  flags: {
    both: [
      ...POLICY_FLAGS,
      ...SWITCHES,
      ...flagList(`ack-deadline bigquery-service-account-email bigquery-table bigtable-app-profile-id
        bigtable-delimiter bigtable-key-fields bigtable-service-account-email bigtable-table cloud-storage-bucket
        cloud-storage-file-datetime-format cloud-storage-file-prefix cloud-storage-file-suffix cloud-storage-max-bytes
        cloud-storage-max-duration cloud-storage-max-messages cloud-storage-output-format
        cloud-storage-service-account-email dead-letter-topic-project expiration-period message-retention-duration
        message-transforms-file push-auth-service-account push-auth-token-audience push-endpoint`),
    ],
    create: flagList('enable-message-ordering labels message-filter tags topic topic-project'),
    update: flagList(`clear-bigquery-config clear-bigtable-config clear-cloud-storage-config clear-dead-letter-policy
      clear-labels clear-message-transforms clear-push-no-wrapper-config clear-retry-policy remove-labels update-labels`),
  },
  switches: [...SWITCHES, '--enable-message-ordering'],
  policyFlags: POLICY_FLAGS,
  distinctiveFlags: POLICY_FLAGS,
  complete: readFlags,
};

export const pubsub: Service = {
  title: 'Pub/Sub subscription',
  fields: { ...WAITS, ...COUNT },
  prefilter:
    /dead_?letter_?policy|max_?delivery_?attempts|m(in|ax)imum_?backoff|retry_?policy|--(m(in|ax)-retry-delay|dead-letter-topic)["']?:/i,
  recognize(object, _name, context) {
    const managed = kubernetesObject(object, ['PubSubSubscription']);
    const name = managed?.name ?? member(object, 'name')?.text ?? '';
    if (!managed && !/^projects\/[^/]+\/subscriptions\//.test(name)) return undefined;
    const policy = readSubscription(managed?.spec ?? object, { name, line: object.line }, context);
    return policy ? [policy] : [];
  },
  recognizeFragment(object, name, context) {
    const paths = ['retryPolicy.minimumBackoff', 'retryPolicy.maximumBackoff', 'deadLetterPolicy'];
    const policy =
      paths.some((path) => member(object, path)) && readSubscription(object, { name, line: object.line }, context);
    return policy ? [policy] : undefined;
  },
  terraform: { google_pubsub_subscription: readSubscription },
  gcloud,
};
