import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ZONES = ['Etc/UTC', 'Europe/Berlin', 'America/New_York'];

/** Jobs differ in schedule and policy, so that nothing is worked out just once. */
const job = (n) => ({
  name: `job-${n}`,
  cron: `${n % 60} */${1 + (n % 7)} * * *`,
  zone: ZONES[n % 3],
  count: 1 + (n % 5),
  wait: `${5 + (n % 200)}s`,
});

const gcloud = ({ name, cron, zone, count, wait }) =>
  `gcloud scheduler jobs create http ${name} --schedule '${cron}' --time-zone=${zone} \\\n  --uri "$URL" --max-retry-attempts=${count} --min-backoff ${wait}\n`;
const resource = ({ name, cron, zone, count, wait }) => ({
  name: `projects/p/locations/l/jobs/${name}`,
  schedule: cron,
  timeZone: zone,
  httpTarget: { uri: 'https://example.com/run', httpMethod: 'POST' },
  retryConfig: { retryCount: count, minBackoffDuration: wait },
});
const asYaml = (object, indent = '') =>
  Object.entries(object)
    .map(
      ([key, value]) =>
        `${indent}${key}:${typeof value === 'object' ? `\n${asYaml(value, `${indent}  `)}` : ` '${value}'\n`}`,
    )
    .join('');
const terraform = ({ name, cron, zone, count, wait }) =>
  `resource "google_cloud_scheduler_job" "${name}" {\n  name = "${name}"\n  schedule = "${cron}"\n  time_zone = "${zone}"\n` +
  `  retry_config {\n    retry_count = ${count}\n    min_backoff_duration = "${wait}"\n  }\n}\n`;

const JOB = 'google_cloud_scheduler_job';
const terraformValues = ({ name, cron, zone, count, wait }) => ({
  name,
  schedule: cron,
  time_zone: zone,
  retry_config: [{ retry_count: count, min_backoff_duration: wait }],
});
const moduleCall = ({ name, count }) => `module "${name}" {\n  source = "./module"\n  tries = ${count}\n}\n`;
const MODULE = `variable "tries" {}\n${terraform({ ...job(1), count: 'var.tries' })}`;

const indented = (text, indent) => text.replaceAll(/^(?=.)/gm, indent);

const WRITERS = {
  yaml: (jobs) => jobs.map((each) => `---\n${asYaml(resource(each))}`).join(''),
  json: (jobs) => JSON.stringify(jobs.map(resource), null, 2),
  tf: (jobs) => jobs.map(terraform).join('\n'),
  'tf.json': (jobs) =>
    JSON.stringify({ resource: { [JOB]: Object.fromEntries(jobs.map((each) => [each.name, terraformValues(each)])) } }),
  'plan.json': (jobs) => {
    const resources = jobs.map((each) => ({
      address: `${JOB}.${each.name}`,
      type: JOB,
      values: terraformValues(each),
    }));
    return JSON.stringify({ format_version: '1.2', planned_values: { root_module: { resources } } });
  },
  'calls.tf': (jobs) => jobs.map(moduleCall).join('\n'),
  'calls.sh': (jobs) =>
    `add() {\n${gcloud({ name: '"$1"', cron: '0 3 * * *', zone: '$2', count: '$3', wait: '$4' })}}\n` +
    jobs.map(({ name, zone, count, wait }) => `add ${name} ${zone} ${count} ${wait}\n`).join(''),
  'workflow.yml': (jobs) =>
    `jobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n${jobs.map((each) => `    - run: |\n${indented(gcloud(each), '        ')}`).join('')}`,
  'gitlab-ci.yml': (jobs) =>
    jobs.map((each) => `${each.name}:\n  script: |\n${indented(gcloud(each), '    ')}`).join(''),
  'cloudbuild.yaml': (jobs) => {
    const step = ({ name, count, wait }) =>
      `- name: gcr.io/cloud-builders/gcloud\n  args: [tasks, queues, create, ${name}, --max-attempts=${count}, --min-backoff=${wait}]\n`;
    return `steps:\n${jobs.map(step).join('')}`;
  },
  mk: (jobs) => jobs.map((each) => `${each.name}:\n${indented(gcloud(each).replace('$URL', '$(URL)'), '\t')}`).join(''),
  sh: (jobs) => jobs.map(gcloud).join('\n'),
  md: (jobs) => jobs.map((each) => `Run this:\n\n\`\`\`sh\n${gcloud(each)}\`\`\`\n`).join('\n'),
};
const GATEWAYS = {
  'envoy.yaml':
    'routes:\n  - name: a\n    route:\n      cluster: a\n      retry_policy: { retry_on: 5xx, num_retries: 2 }\n',
  'istio.yaml': 'kind: VirtualService\nspec:\n  http:\n    - retries: { attempts: 2, retryOn: 5xx }\n',
};

const documents = (write) => (jobs) => jobs.map((each) => `---\n${write(each)}`).join('');
const kubernetes = (kind, body) =>
  documents((each) => `kind: ${kind}\nmetadata:\n  name: ${each.name}\n${body(each)}\n`);
const list = (key, write) => (jobs) => `${key}:\n${jobs.map((each) => `- ${write(each)}\n`).join('')}`;
const envoyAction = ({ count }) => `route: { cluster: a, retry_policy: { retry_on: 5xx, num_retries: ${count} } }`;

/** The other services, each in its usual kind of file. */
const SOURCES = {
  'alibaba.json': (jobs) =>
    JSON.stringify(
      jobs.map(({ name, count }) => ({ Name: name, Retry: { Attempts: count % 3, RetryOn: ['5xx'], Status: 'on' } })),
    ),
  'higress.yaml': kubernetes(
    'Ingress',
    ({ count }) => `  annotations:\n    higress.io/proxy-next-upstream-tries: '${count}'`,
  ),
  'http-route.yaml': kubernetes(
    'HTTPRoute',
    ({ count, wait }) => `spec:\n  rules:\n  - retry: { attempts: ${count}, backoff: ${wait} }`,
  ),
  'traffic-policy.yaml': kubernetes('BackendTrafficPolicy', ({ count }) => `spec:\n  retry: { numRetries: ${count} }`),
  'config-map.yaml': kubernetes('ConfigMap', (each) => `data:\n  envoy.yaml: |\n    ${envoyAction(each)}`),
  'envoy-filter.yaml': kubernetes(
    'EnvoyFilter',
    (each) =>
      `spec:\n  configPatches:\n  - { applyTo: HTTP_ROUTE, patch: { operation: MERGE, value: { ${envoyAction(each)} } } }`,
  ),
  'queue.yaml': list(
    'queue',
    ({ name, count }) => `{ name: ${name}, rate: 1/s, retry_parameters: { task_retry_limit: ${count} } }`,
  ),
  'cron.yaml': list(
    'cron',
    ({ name, count }) => `{ url: /${name}, schedule: every 2 hours, retry_parameters: { job_retry_limit: ${count} } }`,
  ),
  'pubsub.yaml': documents(
    ({ name, count }) =>
      `name: projects/p/subscriptions/${name}\ndeadLetterPolicy:\n  maxDeliveryAttempts: ${count + 4}\n`,
  ),
  'grpc.json': (jobs) => {
    const waits = { maxBackoff: '300s', backoffMultiplier: 1.5, retryableStatusCodes: ['UNAVAILABLE'] };
    const method = ({ name, count, wait }) => ({
      name: [{ service: name }],
      retryPolicy: { maxAttempts: 2 + (count % 4), initialBackoff: wait, ...waits },
    });
    return JSON.stringify({ methodConfig: jobs.map(method) });
  },
};

export async function check(bench) {
  const write = (name, text) => {
    writeFileSync(join(bench.cwd, name), text);
    return ['retryctl', 'check', name];
  };
  const jobs = (count, first = 0) => Array.from({ length: count }, (_, n) => job(first + n));
  mkdirSync(join(bench.cwd, 'module'));
  write('module/main.tf', MODULE);
  const bare = [bench.script('empty.cjs', '')];
  const singles = [
    ...Object.entries(WRITERS).map(([kind, writer]) => [`job.${kind}`, writer(jobs(1, 1))]),
    ...Object.entries(GATEWAYS),
    ...Object.entries(SOURCES).map(([name, writer]) => [name, writer(jobs(1, 1))]),
  ];
  for (const [name, text] of singles) {
    await bench.compare(`\`check ${name}\` / Node's start-up`, write(name, text), bare, { rounds: 30 });
  }

  for (const [kind, writer] of Object.entries(WRITERS)) {
    const [large, small] = [10_000, 1000].map((count) => write(`${count}.${kind}`, writer(jobs(count))));
    await bench.compare(`10,000 jobs / 1,000 jobs in one .${kind}`, large, small, { rounds: 3 });
  }

  for (const [name, writer] of Object.entries(SOURCES)) {
    const [large, small] = [10_000, 1000].map((count) => write(`${count}-${name}`, writer(jobs(count))));
    await bench.compare(`10,000 policies / 1,000 policies in one ${name}`, large, small, { rounds: 3 });
  }

  for (const format of ['json', 'github', 'sarif']) {
    const table = write('many.yaml', WRITERS.yaml(jobs(1000)));
    await bench.compare(`1,000 jobs as ${format} / as a table`, [...table, '--format', format], table, { rounds: 3 });
  }

  const kinds = ['yaml', 'json', 'tf', 'sh', 'md', 'ts', 'png'];
  for (let n = 0; n < 20_000; n += 1) {
    mkdirSync(join(bench.cwd, `tree/${n % 200}`), { recursive: true });
    // It is broken in every syntax, so parsing it would fail the run.
    write(`tree/${n % 200}/${n}.${kinds[n % kinds.length]}`, `{ "unrelated: [ ${n}\n`.repeat(100));
  }
  const grep = ['grep', '-rc', 'unrelated', 'tree'];
  await bench.compare('a tree of 20,000 unrelated files / grep -r', ['retryctl', 'check', 'tree'], grep, {
    rounds: 5,
  });
}
