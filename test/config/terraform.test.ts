import { expect } from 'vitest';
import { reviewText, summarize } from '../support/configs.ts';
import { test } from '../support/sandbox.ts';

const DEFINITIONS = `
variable "three" { default = 3 }
variable "open" { type = number }
variable "nothing" { default = null }
variable "by_stage" { default = { dev = 2, "prod" = 6 } }
variable "retry" {
  type    = object({ attempts = optional(number, 8), wait = optional(string) })
  default = {}
}
locals {
  stage = "prod"
  loop  = local.loop
  mixed = { known = 4, other = var.open }
}`;
const queue = (body) => `resource "google_cloud_tasks_queue" "q" {\n${body}\n}\n`;
const withAttempts = (expression) => queue(`retry_config {\n max_attempts = ${expression}\n}`);

test.for([
  ['"4"', 3],
  ['var.three', 2],
  ['"${var.three}"', 2],
  ['"1${var.three}"', 12],
  ['1 + var.three', 3],
  ['var.three * 2 + 1', 6],
  ['1 + 2 * var.three', 6],
  ['10 - 2 - var.three', 4],
  ['(1 + var.three) * 2', 7],
  ['var.by_stage[local.stage]', 5],
  ['local.stage == "prod" ? 9 : var.open', 8],
  ['var.three > 2 && 5 != var.three ? 9 : 2', 8],
  ['lookup(var.by_stage, "test", 5)', 4],
  ['try(var.by_stage.test, var.by_stage.dev)', 1],
  ['coalesce(var.nothing, 7)', 6],
  ['var.nothing', 99],
  ['[for n in [1, 5, 7] : n + 1 if n > 2][0]', 5],
  ['{ for stage, n in var.by_stage : "x${stage}" => n }.xdev', 1],
  ['can(tolist(var.by_stage)) ? 9 : 2', 1],
  ['try(var.retry.attempts, 2)', 7],
  ['local.mixed.known', 3],
  ['min(7, "4", 9)', 3],
  ['max(2, 3.0, -8)', 2],
  ['length("abc")', 2],
  ['length({ a = 1, b = 2 })', 1],
  ['merge({ n = 2, m = 1 }, null, { n = 6 }).n', 5],
  ['tonumber(tostring(12))', 11],
  ['17 % 5', 1],
  ['24 / 4', 5],
  ['!(3 <= 2) && 3 >= 3 && 1 < 2 ? 4 : 9', 3],
  ['length(base64encode("hello"))', 7],
  ['tomap({ a = 5 })["a"]', 4],
])('max_attempts = %s gives %i retries', async ([expression, retries]) => {
  expect(await summarize('a.tf', withAttempts(expression) + DEFINITIONS)).toEqual([`q: ${retries}`]);
});

test.for([
  'var.open',
  'var.undeclared',
  'try(var.open, 3)',
  'var.open ? 1 : 2',
  'local.loop',
  'local.mixed.other',
  'data.a.b.c',
  'file("n")',
  'each.value',
  '"1${var.open}"',
])('%s cannot be known', async (expression) => {
  expect(await summarize('a.tf', withAttempts(expression) + DEFINITIONS)).toEqual(['q: ? unresolved']);
});

test.for([
  ['[1]', 'q: 1'],
  ['var.nothing == null ? [] : [1]', 'q: 99'],
  ['var.open', 'q: ? unresolved'],
  ['[1, 2]', 'q: ? duplicate-field'],
])('a dynamic block over %s', async ([collection, summary]) => {
  const block = `dynamic "retry_config" {\n for_each = ${collection}\n iterator = it\n content {\n max_attempts = it.value + 1\n}\n}`;
  expect(await summarize('a.tf', queue(block) + DEFINITIONS)).toEqual([summary]);
});

test('for_each gives a policy for each instance', async () => {
  const body = 'for_each = var.by_stage\nname = "q-${each.key}"\nretry_config {\n max_attempts = each.value\n}';
  expect(await summarize('a.tf', queue(body) + DEFINITIONS)).toEqual(['q-dev: 1', 'q-prod: 5']);
});

test('so does count', async () => {
  const body = 'count = 2\nname = "q${count.index}"\nretry_config {\n max_attempts = [3, 5][count.index]\n}';
  expect(await summarize('a.tf', queue(body))).toEqual(['q0: 2', 'q1: 4']);
  expect(await summarize('a.tf', queue('count = 2\nname = var.open'))).toEqual(['q.0: 99', 'q.1: 99']);
});

test('a misspelt field or block is an error that names the right one', async () => {
  const reviews = await reviewText(
    'a.tf',
    queue('retry_config {\n retry_count = 1\n min_backof = "1s"\n}') + queue('retry_confg {}'),
  );
  expect(
    reviews.flatMap(({ errors }) => errors.map(({ line, message }) => `${line} ${message.replace(/.*mean /, '')}`)),
  ).toEqual(['3 max_attempts?', '4 min_backoff?', '8 retry_config?']);
});

test('variables come from the same folder, where terraform.tfvars overrides a default', async ({ box }) => {
  box.write({
    'main.tf': withAttempts('var.a + local.b'),
    'variables.tf': 'variable "a" { default = 1 }\r\nlocals { b = 10 }\r\n',
    'terraform.tfvars': 'a = 5\n',
    'other/variables.tf': 'locals { b = 20 }\n',
  });
  expect((await box.json('check --format json main.tf')).policies).toMatchObject([{ totalRetries: 14 }]);
});

test('locals that double each other do not fill the memory or the time', async () => {
  const doubling = (pair) => Array.from({ length: 60 }, (_, n) => `l${n + 1} = ${pair(`local.l${n}`)}`).join('\n');
  for (const pair of [(x) => `"\${${x}}\${${x}}"`, (x) => `[${x}, ${x}]`, (x) => `format("%s%s", ${x}, ${x})`]) {
    expect(
      await summarize(
        'a.tf',
        `${withAttempts('length(jsonencode(local.l60))')}locals {\nl0 = "a"\n${doubling(pair)}\n}\n`,
      ),
    ).toEqual(['q: ? unresolved']);
  }
});

/** An expression's value as JSON, or `?`. It is read as a queue's name. */
async function valueOf(expression, definitions = '') {
  const [{ name }] = await reviewText('a.tf', `${queue(`name = jsonencode(${expression})`)}${definitions}\n`);
  return name === 'q' ? '?' : name;
}

// Each value is the one that `terraform console` prints.
test.for([
  ['0.1 * 30', '3'],
  ['"${1500 / 1000}s"', '"1.5s"'],
  ['1e6', '1000000'],
  ['9007199254740993 + 0', '9007199254740993'],
  ['-1 + 2 * 3 % 4', '1'],
  ['true ? 4 : false ? 1 : 2', '4'],
  ['true ? 1 : "a"', '"1"'],
  ['3 == "3"', 'false'],
  ['[for k, v in { b = 2, a = 5, B = 7 } : v]', '[7,5,2]'],
  ['tolist(toset([10, 9, 10]))', '[9,10]'],
  ['toset([10, "9"])', '["10","9"]'],
  ['[{ a = [1] }, { a = [2] }][*].a[0]', '[1,2]'],
  ['{ a = 1 }[ * ].a', '[1]'],
  ['{\n x = 1\n (2) = 1\n}', '{"2":1,"x":1}'],
  ['length("abc")', '3'],
  ['try([{}.a, 1][1], 5)', '5'],
  ['<<-END\n    a\n      b\n    END\n', '"a\\n  b\\n"'],
  ['"$${a} \\u00e9"', '"${a} é"'],
])('%s is %s', async ([expression, json]) => {
  expect(await valueOf(expression)).toBe(json);
});

test.for([
  ['type = number\ndefault = "3"', '3'],
  ['type = set(string)\ndefault = ["b", "a", "b", 1]', '["1","a","b"]'],
  ['type = map(any)\ndefault = { a = 1, b = "x" }', '{"a":"1","b":"x"}'],
  ['type = object({ a = optional(string, 1) })\ndefault = { a = null, extra = 2 }', '{"a":"1"}'],
  ['type = object({ a = optional(number, 1) })\ndefault = null', 'null'],
])('a variable with %j is %s', async ([body, json]) => {
  expect(await valueOf('var.v', `variable "v" {\n${body}\n}`)).toBe(json);
});

const TYPED = `
variable "no_number" {
  type    = number
  default = null
}
variable "lists" {
  type    = map(list(number))
  default = { a = [1] }
}
variable "partial" {
  type    = object({ a = number, b = optional(list(string)) })
  default = { a = 3 }
}`;

// Types that only Terraform tracks decide these. The first few are what comparing with it on random input found.
test.for([
  ['lookup(var.lists, "b", toset(["1"]))', '[1]'],
  ['can(lookup(var.lists, "a", "x"))', 'false'],
  ['can(lookup(var.lists, "a", var.no_number))', 'false'],
  ['try(toset(var.no_number), 2)', '2'],
  ['try(tomap(var.partial).a, 0)', '0'],
  ['true ? 1 : lookup({ a = "x" }, "a", tomap(var.no_number))', '1'],
  ['coalesce(tomap({}), { a = 1.5, b = false })', '{"a":1.5,"b":false}'],
  ['tolist([1]) == [1]', 'false'],
  ['true ? ["b", "a"] : toset(["c"])', '["a","b"]'],
  ['lookup(tomap({ a = "x" }), "b", 1)', '"1"'],
  ['0 * -1', '-0'],
])('%s is %s or unknown', async ([expression, json]) => {
  expect([json, '?']).toContain(await valueOf(expression, TYPED));
});

test.for(['count = 0', 'for_each = {}'])('%s gives no policy', async (line) => {
  expect(await summarize('a.tf', queue(line))).toEqual([]);
});

test.for([
  ['retry_config = { max_attempts = 3 }', 'invalid-value'],
  ['retry_config = null', 'invalid-value'],
  ['retry_config "a" {}', 'invalid-value'],
  ['retryConfig {}', 'unknown-field'],
  ['retry_config { maxAttempts = 3 }', 'unknown-field'],
  ['retry_config { maxAtempts = 3 }', 'unknown-field'],
  ['dynamic "retry_config" {\nfor_each = [1]\ncontent { maxAttempts = 3 }\n}', 'unknown-field'],
  ['retry_config {\nmax_attempts = 3\nmax_attempts = 4\n}', 'duplicate-field'],
  ['retry_config { max_attempts = "" }', 'invalid-value'],
  ['retry_config { max_attempts = " 3" }', 'invalid-value'],
  ['retry_config { max_attempts = [3] }', 'invalid-value'],
  ['retry_config { min_backoff = { seconds = 1 } }', 'invalid-value'],
  ['retry_config {\nmin_backoff { seconds = 1 }\n}', 'invalid-value'],
])('%j is refused, as by terraform validate', async ([body, code]) => {
  expect(await summarize('a.tf', queue(body))).toEqual([`q: ? ${code}`]);
});

test("Terraform's JSON has templates, dynamic blocks and comments", async () => {
  const retry = { for_each: '${var.tries}', iterator: 'it', content: { '//': 'why', max_attempts: '${it.value + 1}' } };
  const text = JSON.stringify({
    variable: { tries: { type: 'set(number)', default: ['3', 3] } },
    locals: [{ names: ['a'] }],
    resource: [{ google_cloud_tasks_queue: { q: { name: 'q-${local.names[0]}', dynamic: { retry_config: retry } } } }],
  });
  expect(await summarize('a.tf.json', text)).toEqual(['q-a: 3']);
});

test.for([
  ['a = 1 b = 2', 1],
  ['a = "x\n"', 1],
  ['\na = <<END\nx\n', 4],
  ['a {\nb = [1 2]\n}', 2],
])('%j is not valid', async ([text, line]) => {
  await expect(summarize('a.tf', text)).rejects.toMatchObject({ line, message: expect.stringContaining('expected') });
});
