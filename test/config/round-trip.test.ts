import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { reviewText } from '../support/configs.ts';
import { policyOf } from '../support/policies.ts';
import { FACTOR } from '../support/fuzz-factor.ts';

const seconds = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((ms) => `${ms / 1000}s`);
const inMilliseconds = (text) => text && `${Math.round(Number.parseFloat(text) * 1000)}ms`;
const snake = (name) => name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const mapEntries = (object, map) => Object.entries(object).map(([key, value]) => map(key, value));
const rename = (object, name) => Object.fromEntries(mapEntries(object, (key, value) => [name(key), value]));
const flagsOf = (settings) => rename(settings, (key) => `--${snake(key).replaceAll('_', '-')}`);

const backoff = {
  maxRetryDuration: seconds(0, 9999),
  minBackoff: seconds(0.001, 5),
  maxBackoff: seconds(5, 9999),
  maxDoublings: fc.integer({ min: 1, max: 20 }),
};
const GOOGLE = {
  scheduler: {
    settings: fc.record({ maxRetryAttempts: fc.nat(5), ...backoff }, { requiredKeys: ['maxRetryAttempts'] }),
    fields: { maxRetryAttempts: 'retryCount', minBackoff: 'minBackoffDuration', maxBackoff: 'maxBackoffDuration' },
    rest: { name: 'projects/p/locations/l/jobs/it' },
    kind: 'CloudSchedulerJob',
    resource: 'google_cloud_scheduler_job',
    command: 'gcloud scheduler jobs create app-engine it',
  },
  tasks: {
    settings: fc.record(
      { maxAttempts: fc.oneof(fc.constant(-1), fc.integer({ min: 1, max: 500 })), ...backoff },
      { requiredKeys: ['maxAttempts'] },
    ),
    fields: {},
    rest: { name: 'projects/p/locations/l/queues/it' },
    kind: 'CloudTasksQueue',
    resource: 'google_cloud_tasks_queue',
    command: 'gcloud beta tasks queues create it',
  },
};

function googleFiles({ fields, rest, kind, resource, command }, settings) {
  const retryConfig = rename(settings, (key) => fields[key] ?? key);
  const flags = flagsOf(settings);
  const block = (value) =>
    mapEntries(retryConfig, (key, text) => `${snake(key)} = ${value(key, JSON.stringify(text))}`).join('\n');
  const terraform = (body) => `resource "${resource}" "it" {\n${body}\n}\n`;
  const commandLine = `${command} \\\n  ${mapEntries(flags, (flag, value) => `${flag} '${value}'`).join(' \\\n  ')}\n`;
  const words = mapEntries(flags, (flag, value) => `${flag}=${value}`);
  const withValues = (valueOf) =>
    [command, ...Object.keys(settings).map((key, index) => `${Object.keys(flags)[index]}=${valueOf(key)}`)].join(' ');
  return {
    'describe.yaml': stringify({ ...rest, retryConfig }),
    'list.json': JSON.stringify([{ ...rest, retryConfig }], null, '\t'),
    'snake.json': JSON.stringify({ ...rest, retry_config: rename(retryConfig, snake) }, (_, value) =>
      typeof value === 'number' ? String(value) : value,
    ),
    'connector.yaml': stringify({ kind, metadata: { name: 'it' }, spec: { retryConfig } }),
    'flags.yaml': stringify(flags),
    'plain.tf': terraform(`retry_config {\n${block((_, text) => text)}\n}`),
    'variables.tf':
      terraform(
        `dynamic "retry_config" {\nfor_each = [var.retry]\ncontent {\n${block((key) => `retry_config.value.${key}`)}\n}\n}`,
      ) + `variable "retry" {\ndefault = ${JSON.stringify(retryConfig)}\n}\n`,
    'main.tf.json': JSON.stringify({ resource: { [resource]: { it: { retry_config: rename(retryConfig, snake) } } } }),
    'plan.json': JSON.stringify({
      format_version: '1.2',
      planned_values: {
        root_module: { resources: [{ type: resource, values: { retry_config: [rename(retryConfig, snake)] } }] },
      },
    }),
    'plain.sh': commandLine,
    'variables.sh': `${mapEntries(settings, (key, value) => `${key}=\${${key}:-${value}}`).join('\n')}\n${command} ${Object.keys(
      settings,
    )
      .map((key) => `${Object.keys(flagsOf({ [key]: 0 }))[0]}="$${key}"`)
      .join(' ')}`,
    'function.sh': `add() {\n  ${command} "$@"\n}\nadd ${words.join(' ')}\n`,
    'workflow.yml': stringify({
      env: settings,
      jobs: { it: { 'runs-on': 'ubuntu-latest', steps: [{ run: withValues((key) => `\${{ env.${key} }}`) }] } },
    }),
    '.gitlab-ci.yml': stringify({ variables: settings, it: { script: [withValues((key) => `$${key}`)] } }),
    'cloudbuild.yaml': stringify({
      steps: [{ name: 'gcr.io/cloud-builders/gcloud', args: [...command.split(' ').slice(1), ...words] }],
    }),
    'cloudbuild.json': JSON.stringify({
      steps: [{ name: 'sdk', entrypoint: 'bash', args: ['-c', withValues((key) => `$_${key.toUpperCase()}`)] }],
      substitutions: rename(settings, (key) => `_${key.toUpperCase()}`),
    }),
    Makefile: `${mapEntries(settings, (key, value) => `${key} ?= ${value}\n`).join('')}it:\n\t@${withValues((key) => `$(${key})`)}\n`,
    'readme.md': `1. Deploy:\n\n   \`\`\`console\n   $ ${commandLine.replaceAll('\n', '\n   ')}\`\`\`\n`,
  };
}

function gatewayFiles({ maxRetryAttempts, minBackoff, attemptDeadline, timeout, retryOn, retryStatusCodes }) {
  const envoy = {
    numRetries: maxRetryAttempts,
    perTryTimeout: attemptDeadline,
    retryOn,
    retriableStatusCodes: retryStatusCodes,
    retryBackOff: minBackoff && { baseInterval: minBackoff },
  };
  const routes = { routes: [{ name: 'it', route: { cluster: 'c', timeout, retryPolicy: envoy } }] };
  const retries = {
    attempts: maxRetryAttempts,
    perTryTimeout: attemptDeadline,
    backoff: minBackoff,
    retryOn: retryOn.replace('retriable-status-codes', retryStatusCodes),
  };
  return {
    'envoy.json': JSON.stringify(routes),
    'envoy.yaml': snake(stringify(routes)),
    'config-map.yaml': stringify({ kind: 'ConfigMap', data: { 'envoy.yaml': snake(stringify(routes)) } }),
    'envoy-filter.yaml': stringify({
      kind: 'EnvoyFilter',
      spec: {
        configPatches: [
          { applyTo: 'HTTP_ROUTE', patch: { operation: 'MERGE', value: { route: { timeout, retryPolicy: envoy } } } },
        ],
      },
    }),
    'envoy-gateway.yaml': stringify({
      kind: 'BackendTrafficPolicy',
      spec: {
        timeout: { http: { requestTimeout: inMilliseconds(timeout) } },
        retry: {
          numRetries: maxRetryAttempts,
          retryOn: { triggers: retryOn.split(','), httpStatusCodes: retryStatusCodes },
          perRetry: { timeout: inMilliseconds(attemptDeadline), backOff: { baseInterval: inMilliseconds(minBackoff) } },
        },
      },
    }),
    'istio.yaml': stringify({ kind: 'VirtualService', spec: { http: [{ timeout, retries }] } }),
  };
}

const gatewaySettings = fc.record(
  {
    maxRetryAttempts: fc.integer({ min: 1, max: 10 }),
    retryOn: fc
      .subarray(['5xx', 'reset', 'unavailable', 'retriable-4xx'])
      .map((names) => [...names, 'retriable-status-codes'].join(',')),
    retryStatusCodes: fc.subarray([404, 429, 503], { minLength: 1 }),
    minBackoff: seconds(0.001, 2),
    attemptDeadline: seconds(0.001, 9),
    timeout: seconds(1, 99),
  },
  { requiredKeys: ['maxRetryAttempts', 'retryOn', 'retryStatusCodes', 'timeout'] },
);

const whole = (min, max) => fc.integer({ min, max });
const statuses = fc.subarray([404, 429, 503], { minLength: 1 });
const bare = (text) => text && Number.parseFloat(text);

const alibabaSettings = fc.record({
  maxRetryAttempts: whole(0, 10),
  retryOn: fc.subarray(['5xx', 'reset', 'internal']).map((names) => [...names, 'retriable-status-codes']),
  retryStatusCodes: statuses,
});
function alibabaFiles({ maxRetryAttempts: attempts, retryOn, retryStatusCodes }) {
  const block = { attempts, retryOn, httpCodes: retryStatusCodes.map(String) };
  const config = JSON.stringify({ ...block, enable: true });
  const capitalized = rename({ ...block, status: 'on' }, (key) => key[0].toUpperCase() + key.slice(1));
  return {
    'route.json': JSON.stringify({ Data: { RoutePredicates: {}, Retry: capitalized } }),
    'request.yaml': stringify({ RetryJSON: JSON.stringify(capitalized) }),
    'policy.json': JSON.stringify({ className: 'Retry', config }),
    'bare.json': config,
    'main.tf': `resource "alicloud_apig_policy" "it" {\npolicy_class_name = "Retry"\npolicy_config = jsonencode(${config})\n}\n`,
  };
}

const higressSettings = fc.record({
  maxRetryAttempts: whole(0, 10),
  attemptDeadline: whole(1, 60),
  timeout: whole(1, 600),
  retryOn: fc.constant('5xx,retriable-status-codes'),
  retryStatusCodes: statuses,
});
function higressFiles({ maxRetryAttempts, attemptDeadline, timeout, retryStatusCodes }) {
  const ingress = (prefix, separator, spec) => {
    const annotations = {
      [`${prefix}/proxy-next-upstream`]: ['error', ...retryStatusCodes.map((status) => `http_${status}`)].join(
        separator,
      ),
      [`${prefix}/proxy-next-upstream-tries`]: String(maxRetryAttempts),
      [`${prefix}/proxy-next-upstream-timeout`]: String(attemptDeadline),
      'higress.io/timeout': String(timeout),
    };
    return stringify({ kind: 'Ingress', metadata: { annotations }, spec });
  };
  return {
    'own.yaml': ingress('higress.io', ',', {}),
    'nginx.yaml': ingress('nginx.ingress.kubernetes.io', ' ', { ingressClassName: 'higress' }),
  };
}

const httpRouteSettings = fc.record({
  maxRetryAttempts: whole(0, 10),
  minBackoff: seconds(0.001, 2),
  attemptDeadline: seconds(0.001, 9),
  timeout: seconds(9, 99),
  retryOn: fc.constant('reset,retriable-status-codes'),
  retryStatusCodes: statuses,
});
function httpRouteFiles({ maxRetryAttempts: attempts, minBackoff, attemptDeadline, timeout, retryStatusCodes: codes }) {
  const timeouts = { request: inMilliseconds(timeout), backendRequest: inMilliseconds(attemptDeadline) };
  const rules = [{ timeouts, retry: { attempts, codes, backoff: inMilliseconds(minBackoff) } }];
  return { 'route.yaml': stringify({ kind: 'HTTPRoute', spec: { rules } }) };
}

const appEngineSettings = (most) =>
  fc.record({ ...backoff, maxRetryAttempts: whole(0, most), maxRetryDuration: whole(1, 9999) });
const appEngineFiles = (list, noun, entry) => (settings) => {
  const parameters = {
    [`${noun}_retry_limit`]: settings.maxRetryAttempts,
    [`${noun}_age_limit`]: `${settings.maxRetryDuration}s`,
    min_backoff_seconds: bare(settings.minBackoff),
    max_backoff_seconds: bare(settings.maxBackoff),
    max_doublings: settings.maxDoublings,
  };
  return { [`${list}.yaml`]: stringify({ [list]: [{ ...entry, retry_parameters: parameters }] }) };
};

const pubsubSettings = fc.record({ tries: whole(5, 100), minBackoff: seconds(0, 10), maxBackoff: seconds(10, 600) });
function pubsubFiles({ tries, minBackoff, maxBackoff }) {
  const spec = {
    retryPolicy: { minimumBackoff: minBackoff, maximumBackoff: maxBackoff },
    deadLetterPolicy: { maxDeliveryAttempts: tries },
  };
  const flags = flagsOf({
    deadLetterTopic: 'd',
    maxDeliveryAttempts: tries,
    minRetryDelay: minBackoff,
    maxRetryDelay: maxBackoff,
  });
  const blocks = mapEntries(
    spec,
    (name, fields) => `${name} {\n${mapEntries(fields, (key, value) => `${key} = "${value}"\n`).join('')}}\n`,
  );
  return {
    'describe.yaml': stringify({ name: 'projects/p/subscriptions/it', ...spec }),
    'connector.json': JSON.stringify({ kind: 'PubSubSubscription', spec }),
    'flags.yaml': stringify(flags),
    'main.tf': snake(`resource "google_pubsub_subscription" "it" {\n${blocks.join('')}}\n`),
    'deploy.sh': `gcloud pubsub subscriptions create it --topic t ${Object.entries(flags).flat().join(' ')}\n`,
  };
}

const grpcSettings = fc.record({
  tries: whole(2, 5),
  minBackoff: seconds(0.001, 5),
  maxBackoff: seconds(5, 99),
  multiplier: whole(100, 999).map((hundredths) => hundredths / 100),
  timeout: seconds(1, 99),
  retryOn: fc.subarray(['ABORTED', 'UNAVAILABLE', 'DATA_LOSS'], { minLength: 1 }),
});
function grpcFiles({ tries, minBackoff, maxBackoff, multiplier, timeout, retryOn }) {
  const retryPolicy = {
    maxAttempts: tries,
    initialBackoff: minBackoff,
    maxBackoff,
    backoffMultiplier: multiplier,
    retryableStatusCodes: retryOn,
  };
  const config = { methodConfig: [{ name: [{}], timeout, retryPolicy }] };
  return { 'service.json': JSON.stringify(config), 'service.yaml': stringify(config) };
}

test.each([
  ...Object.entries(GOOGLE).map(([profile, service]) => [
    profile,
    profile,
    service.settings,
    (settings) => googleFiles(service, settings),
  ]),
  ['Envoy', 'gateway', gatewaySettings, gatewayFiles],
  ['Alibaba', 'gateway', alibabaSettings, alibabaFiles],
  ['Higress', 'gateway', higressSettings, higressFiles],
  ['HTTPRoute', 'gateway', httpRouteSettings, httpRouteFiles],
  ['queue.yaml', 'tasks', appEngineSettings(500), appEngineFiles('queue', 'task', { name: 'it', rate: '1/s' })],
  [
    'cron.yaml',
    'scheduler',
    appEngineSettings(5),
    appEngineFiles('cron', 'job', { url: '/', schedule: 'every 9 hours' }),
  ],
  ['Pub/Sub', 'pubsub', pubsubSettings, pubsubFiles],
  ['gRPC', 'grpc', grpcSettings, grpcFiles],
])('a random %s policy reads back the same from every syntax', async (_source, profile, settingsArbitrary, filesOf) => {
  const property = fc.asyncProperty(settingsArbitrary, async (settings) => {
    for (const [name, text] of Object.entries(filesOf(settings))) {
      // Some services imply the conditions that flags must spell out.
      const policy = { ...policyOf({ profile, ...settings }), hasOwnConditions: expect.any(Boolean) };
      const expected = [{ policy, errors: [] }];
      expect(await reviewText(name, text), `${name}:\n${text}`).toMatchObject(expected);
      expect(await reviewText('no-extension', text), `${name} without its name:\n${text}`).toMatchObject(expected);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 20 * FACTOR });
});
