import { describe, expect } from 'vitest';
import { summarize } from '../support/configs.ts';
import { test } from '../support/sandbox.ts';

const job = (count, more = '') =>
  `resource "google_cloud_scheduler_job" "j" {\n${more}\nretry_config {\nretry_count = ${count}\n}\n}\n`;
const variable = (body) => `variable "n" {\n${body}\n}\n`;
const call = (name, source, args = '') => `module "${name}" {\nsource = "${source}"\n${args}\n}\n`;

async function found(box, paths = '.') {
  const { policies, unchecked } = await box.json(`check --format json ${paths}`);
  return [
    ...policies.map(({ file, line, name, totalRetries }) => `${file}:${line} ${name} ${totalRetries}`),
    ...unchecked.map(({ file, message }) => `${file} ${message}`),
  ];
}

describe('variables', () => {
  test.for([
    [{ 'terraform.tfvars': 'n = 2', 'terraform.tfvars.json': '{"n": 3}' }, 3],
    [{ 'terraform.tfvars': 'n = 2', 'a.auto.tfvars.json': '{"n": 4}', 'B.auto.tfvars': 'n = 3' }, 4],
    [{ 'prod.tfvars': 'n = 2', '.hidden_override.tf': variable('default = 3') }, 1],
    [{ 'terraform.tfvars': 'n = null' }, 1],
    [{ 'a_override.tf.json': '{"variable": {"n": {"default": 4}}}', 'override.tf': variable('default = 5') }, 5],
    [{ 'terraform.tfvars': 'n = = 2' }, null],
    [{ 'again.tf': variable('default = 2') }, null],
  ])('with %j give %s retries', async ([files, retries], { box }) => {
    box.write({ 'main.tf': job('var.n'), 'variables.tf': variable('default = 1\nnullable = false'), ...files });
    expect(await found(box)).toEqual([`main.tf:1 j ${JSON.stringify(retries)}`]);
  });

  test('are unknown if a tfvars file is a FIFO, which is never opened', async ({ box }) => {
    box.write({ 'main.tf': job('var.n') + variable('default = 1') });
    expect(await box.prints('mkfifo terraform.tfvars; retryctl check .')).toMatch(/unreadable\s+terraform.tfvars/);
  });

  test('are unknown where Terraform skips the optional attributes of an overridden default', async ({ box }) => {
    box.write({
      'main.tf':
        job('var.n.a') + variable('type = object({ a = optional(number, 2) })\ndefault = {}\nnullable = false'),
      'override.tf': variable('default = { a = null }'),
      'terraform.tfvars': 'n = null',
    });
    expect(await found(box)).toEqual(['main.tf:1 j null']);
  });
});

test('an override replaces a whole nested block, and the policy is listed once', async ({ box }) => {
  box.write({ 'main.tf': job('1\nmax_retry_duration = "900s"', 'name = "a"'), 'override.tf': `\n${job(3)}` });
  expect(await found(box)).toEqual(['main.tf:1 a 3']);
  expect(await found(box, 'main.tf override.tf')).toEqual(['main.tf:1 a 3']);
  expect(await found(box, 'override.tf')).toEqual(['override.tf:2 a 3']);
});

describe('a local module', () => {
  const TIMER = { 'timer/main.tf': job('var.n'), 'timer/variables.tf': variable('default = 2') };

  test('is judged for each call, and by its defaults only if no searched file calls it', async ({ box }) => {
    box.write({ ...TIMER, 'prod/main.tf': call('a', '../timer', 'n = 5') + call('b', '../timer/') });
    const calls = ['prod/main.tf:1 a.j 5', 'prod/main.tf:5 b.j 2'];
    expect(await found(box)).toEqual(calls);
    expect(await found(box, 'prod')).toEqual(calls);
    expect(await found(box, 'timer/main.tf prod/main.tf')).toEqual(calls);
    expect(await found(box, 'timer')).toEqual(['timer/main.tf:1 j 2']);
    expect(await box.prints('retryctl plan --from prod/main.tf --name b.j --format delays')).toBe('5\n10');
  });

  test('gets its arguments through other modules, and ignores its own tfvars', async ({ box }) => {
    box.write({
      ...TIMER,
      'timer/terraform.tfvars': 'n = 1',
      'outer/main.tf': variable('type = number') + call('in', '../timer', 'n = var.n + 1'),
      'main.tf': [
        call('a', './outer', 'for_each = { x = "2", y = "3" }\nn = each.value'),
        call('off', './timer', 'count = 0'),
        call('open', './timer', 'n = data.a.b.c'),
        call('plain', './timer'),
        call('remote', 'example/timer/google'),
      ].join(''),
    });
    expect(await found(box)).toEqual([
      'main.tf:1 a.0.in.j 3',
      'main.tf:1 a.1.in.j 4',
      'main.tf:10 open.j null',
      'main.tf:14 plain.j 2',
    ]);
  });

  test('has its mistakes reported with their own place', async ({ box }) => {
    box.write({ 'm/a.tf': job('1\nmaxDoublings = 2'), 'main.tf': call('a', './m') });
    expect(await box.prints('retryctl check .')).toMatch(/main.tf:1: error[^]*in m\/a.tf:1: .*maxDoublings/);
  });

  test.for([
    [{ 'm/a.tf': `${job(1)}oops` }, /it needs m\/a.tf:7, which is not valid Terraform/],
    [{ 'm/a.tf': job(1) + call('again', './') }, /the module in m calls itself/],
  ])('that is broken is reported for its caller: %j', async ([files, message], { box }) => {
    box.write({ ...files, 'main.tf': call('a', './m') });
    expect((await box.retryctl('check .')).stderr).toMatch(message);
  });

  test('without a policy brings no message, even about a broken caller', async ({ box }) => {
    box.write({ 'm/a.tf': 'resource "a" "b" {}', 'main.tf': `${call('a', './m')}oops` });
    expect(await found(box)).toEqual([]);
  });
});

describe('the work is bounded', () => {
  const numbers = `locals { n = [${Array.from({ length: 300 }, (_, n) => n).join()}] }\n`;
  const layers = Array.from({ length: 30 }, (_, n) => [
    `m${n}/main.tf`,
    call('a', `../m${n + 1}`) + call('b', `../m${n + 1}`),
  ]);

  test.for([
    ['loops', { 'main.tf': numbers + job('length([for a in local.n : [for b in local.n : b]])', 'count = 1000') }],
    ['modules', { ...Object.fromEntries(layers), 'm30/main.tf': job(1) }],
  ])('for %s that multiply, and other files are still checked', async ([, files], { box }) => {
    box.write({ ...files, 'z/main.tf': job(1) });
    expect(await found(box)).toEqual(['z/main.tf:1 j 1', expect.stringContaining('too much work')]);
  });
});

describe('terraform show -json', () => {
  const type = 'google_cloud_scheduler_job';
  const address = `module.m["a.b"].${type}.j[0]`;
  const values = { name: 'j', attempt_deadline: '', retry_config: [{ max_retry_duration: null }] };
  const module = { child_modules: [{ resources: [{ address, mode: 'managed', type, values }] }] };
  const pending = (other) => ({
    address: `${other}.x[0]`,
    mode: 'managed',
    type: other,
    change: { actions: ['create'], after_unknown: { id: true } },
  });

  test.for([
    ['unset', [{}], 'random_integer', 'j: 0 no-retries'],
    ['null', [{ retry_count: { constant_value: null } }], 'google_a', 'j: 0 no-retries'],
    ['a variable that may wait', [{ retry_count: { references: ['var.n'] } }], 'google_a', 'j: ? unresolved'],
    ['a reference', [{ retry_count: { references: ['google_a.x.n'] } }], 'google_a', 'j: ? unresolved'],
    ['in a dynamic block', undefined, 'random_integer', 'j: ? unresolved'],
    ['in a dynamic block, while an id is awaited', undefined, 'google_a', 'j: ? unresolved', ['id']],
    ['in a dynamic block, while a whole resource is awaited', undefined, 'google_a', 'j: ? unresolved', []],
    ['in a dynamic block, while nothing is awaited', undefined, 'google_a', 'j: 0 no-retries', ['name']],
  ])('a count that is unknown in a plan, being %s', async ([, written, other, summary, attribute]) => {
    const change = { actions: ['create'], after_unknown: { id: true, retry_config: [{ retry_count: true }] } };
    const resources = [{ address: `${type}.j`, expressions: { retry_config: written } }];
    const plan = {
      format_version: '1.2',
      planned_values: { root_module: module },
      prior_state: { format_version: '1.0', values: { root_module: module } },
      resource_changes: [{ address, type, change }, pending(other)],
      relevant_attributes: attribute && [{ resource: pending(other).address, attribute }],
      configuration: { root_module: { module_calls: { m: { module: { resources } } } } },
    };
    expect(await summarize('plan.json', JSON.stringify(plan))).toEqual([summary]);
  });

  test('the state is found in a folder', async ({ box }) => {
    const resources = [{ address, type, values: { name: 'j', retry_config: [{ retry_count: 4 }] } }];
    box.write({ 'state.json': JSON.stringify({ format_version: '1.0', values: { root_module: { resources } } }) });
    expect(await found(box)).toEqual(['state.json:1 j 4']);
  });
});
