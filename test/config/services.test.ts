import { expect, test } from 'vitest';
import { kindByName } from '../../src/config/file-kinds.ts';
import { GCLOUD_COMMANDS, SERVICES, TERRAFORM_READERS } from '../../src/config/services/all-services.ts';
import { summarize } from '../support/configs.ts';

const JOB = 'name: projects/p/locations/l/jobs/j';
const SCHEDULE = 'schedule: every 9 hours';

/** For each service, a smallest file for each way in which it is recognized. */
const EXAMPLES = {
  'Scheduler job': [
    `${JOB}\nretryConfig: {}`,
    `${JOB}\nretry_config: {}`,
    ...[
      'httpTarget',
      'pubsubTarget',
      'appEngineHttpTarget',
      'http_target',
      'pubsub_target',
      'app_engine_http_target',
    ].map((target) => `${SCHEDULE}\n${target}: {}`),
    'kind: CloudSchedulerJob\nspec: {}',
    'retryConfig: { retryCount: 1 }',
    '--max-retry-attempts: 1',
    ...['max-retry-duration', 'min-backoff', 'max-backoff', 'max-doublings'].map((flag) => `"--${flag}": 1\n--uri: x`),
  ],
  'Tasks queue': [
    'name: projects/p/locations/l/queues/q',
    'name: q\nrateLimits: {}\nretryConfig: {}',
    'name: q\nrate_limits: {}\nretry_config: {}',
    'kind: CloudTasksQueue\nspec: {}',
    'kind: TasksQueue\nspec: {}',
    'retryConfig: { maxAttempts: 1 }',
    '--max-attempts: 1',
  ],
  'Pub/Sub subscription': [
    'name: projects/p/subscriptions/s\nretryPolicy: {}',
    'name: projects/p/subscriptions/s\ndead_letter_policy: {}',
    'kind: PubSubSubscription\nspec: { deadLetterPolicy: {} }',
    '--min-retry-delay: 5',
  ],
  'App Engine queue or cron job': [
    'queue: [{ name: q, rate: 1/s }]',
    'queue: [{ name: q, mode: pull }]',
    'queue: [{ name: q, retry_parameters: {} }]',
    'cron: [{ url: /a, schedule: every 2 hours }]',
    'cron: [{ url: /a, schedule: "1,15 of month 09:00" }]',
  ],
  'gRPC service config': ['methodConfig: [{ retryPolicy: {} }]', 'method_config: [{ hedging_policy: {} }]'],
  EnvoyFilter: ['applyTo: VIRTUAL_HOST\npatch: { operation: MERGE, value: { retry_policy: {} } }'],
  'Envoy route': [
    'domains: []\nretry_policy: {}',
    'route: { cluster: c, retryPolicy: {} }',
    'route: { retry_policy: { num_retries: 1 } }',
  ],
  'Istio route': [
    'kind: VirtualService\nspec: { http: [{ retries: {} }] }',
    'kind: DestinationRule\nspec: { retries: {} }',
  ],
  HTTPRoute: ['kind: HTTPRoute\nspec: { rules: [{ retry: {} }] }'],
  BackendTrafficPolicy: ['kind: BackendTrafficPolicy\nspec: { retry: {} }'],
  'Higress Ingress': ['kind: Ingress\nmetadata: { annotations: { higress.io/proxy-next-upstream-tries: "1" } }'],
  'Alibaba gateway policy': [
    'Retry: { Status: "off" }',
    'Retry: { Attempts: 1, Status: "on" }',
    'retry: { retryOn: [5xx] }',
    'retry: { enable: true, httpCodes: [] }',
    'RetryJSON: "{}"',
    'className: Retry\nconfig: "{}"',
  ],
};

const FOUND = { policies: 1, passesPrefilter: true };

/** What the reader finds in a folder's file, and whether the prefilter would let it be read. */
async function search(name, text) {
  const policies = (await summarize(name, text, { isNamed: false })).length;
  return { policies, passesPrefilter: kindByName(name).prefilter.test(text) };
}

test('every service has examples', () => {
  expect(Object.keys(EXAMPLES)).toEqual(SERVICES.map(({ title }) => title));
});

test.each(SERVICES)('the prefilter of $title lets through what it recognizes', async ({ title, prefilter }) => {
  for (const text of EXAMPLES[title]) {
    expect(await search('a.yaml', text), text).toEqual(FOUND);
    expect(text).toMatch(prefilter);
  }
});

/** For the resources that need not hold a policy. */
const BODIES = {
  google_pubsub_subscription: 'retry_policy {\n}',
  alicloud_apig_policy: 'policy_class_name = "Retry"\npolicy_config = "{}"',
};

test.each([...TERRAFORM_READERS.keys()])('the resource %s is found in a folder', async (type) => {
  expect(await search('a.tf', `resource "${type}" "a" {\n${BODIES[type] ?? ''}\n}`)).toEqual(FOUND);
});

const commands = GCLOUD_COMMANDS.flatMap(({ path, kinds, policyFlags = [] }) =>
  ['create', 'update'].flatMap((verb) =>
    (kinds ? Object.keys(kinds) : ['']).map(
      (kind) => `gcloud ${path.join(' ')} ${verb} ${kind} a ${policyFlags[0] ?? ''}`,
    ),
  ),
);

test.each(commands)('%s is found in a folder', async (command) => {
  expect(await search('a.sh', command)).toEqual(FOUND);
  expect(await search('a.md', `    ${command}`)).toEqual(FOUND);
});
