import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { Plan } from '../../src/plan/preview.ts';
import { FIELD_NAMES, impliedProfile } from '../../src/policy/fields.ts';
import { ownFlags } from '../../src/report/plan/own-flags.ts';
import { planAsFlags, planAsTerraform } from '../../src/report/plan/write-out.ts';
import { solveCover } from '../../src/plan/cover/solve.ts';
import { resolve } from '../support/policies.ts';
import { refusal, test } from '../support/sandbox.ts';

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const time = fc.oneof(
  fc.integer({ min: 1, max: 9000 }),
  fc.integer({ min: 1, max: 99_999 }).map((count) => count / 1000),
);
const isValid = ({ mistakes }) => mistakes.length === 0;
const planOf = (resolved) => new Plan({ resolved, limit: 60, fileWarnings: [] });
const timelineOf = (plan) => [Array.from(plan.retries(), ({ at }) => at), plan.shortestTimeline.totals(), plan.totals];
const SERVICE_FLAGS = {
  maxRetryAttempts: maybe(fc.nat(5)),
  maxRetryDuration: maybe(fc.nat(9000)),
  minBackoff: maybe(time),
  maxBackoff: maybe(time),
  maxDoublings: maybe(fc.integer({ min: 1, max: 9 })),
};

test("the page's flags read back as the same timeline", () => {
  const settings = fc.record({
    ...SERVICE_FLAGS,
    profile: fc.constantFrom('scheduler', 'gateway', 'tasks', 'local', 'poll'),
    linearStep: maybe(maybe(time)),
    jitter: fc.constantFrom(undefined, 'none', 'full', '5%'),
    timeout: maybe(time),
  });
  const growths = fc.oneof(
    fc.constant({}),
    fc
      .constantFrom(
        { delays: 2, minBackoff: undefined },
        { delays: '1s,90s', minBackoff: undefined },
        { multiplier: 1.7 },
      )
      .map((growth) => ({ ...growth, maxDoublings: undefined, linearStep: undefined })),
  );
  const policies = fc.tuple(settings, growths).map(([one, other]) => resolve({ ...one, ...other }));
  const property = fc.property(policies.filter(isValid), (resolved) => {
    const pairs = ownFlags(planOf(resolved), false).map(({ text }) => text.split('='));
    const nameOf = (flag) => Object.keys(FIELD_NAMES).find((name) => FIELD_NAMES[name].flag === flag) ?? 'profile';
    const read = Object.fromEntries(pairs.map(([flag, value]) => [nameOf(flag), value]));
    const back = resolve({ profile: impliedProfile(Object.keys(read)), ...read });
    expect([back.mistakes, timelineOf(planOf(back))]).toEqual([[], timelineOf(planOf(resolved))]);
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
});

test('given and solved policies, written for gcloud and Terraform, pass check as the same policy', async ({ box }) => {
  const given = fc
    .record({ ...SERVICE_FLAGS, profile: fc.constantFrom('scheduler', 'tasks') })
    .map(resolve)
    .filter(isValid);
  const solved = fc
    .tuple(given, fc.bigInt(1n, 99_999n))
    .map(([resolved, length]) => solveCover({ resolved, outage: length * 10n ** 9n }).solved);
  const plans = fc.sample(fc.oneof(given, solved.filter(Boolean)), { seed: 7, numRuns: 200 }).map(planOf);
  const isJob = ({ timeline }) => timeline.policy.profile === 'scheduler';
  const command = (plan) =>
    isJob(plan) ? "scheduler jobs create http j --schedule '0 0 1 1 *' --uri https://a.test" : 'tasks queues create q';
  const type = (plan) => (isJob(plan) ? 'google_cloud_scheduler_job' : 'google_cloud_tasks_queue');
  box.write({
    'a.sh': plans.map((plan) => `gcloud ${command(plan)} ${planAsFlags(plan)}`).join(''),
    'a.tf': plans.map((plan, index) => `resource "${type(plan)}" "r${index}" {\n${planAsTerraform(plan)}}\n`).join(''),
  });
  const expected = plans.map(({ totals }) => [[], Number(totals.retries), Number(totals.time / 1000n) / 1e6]);
  for (const file of ['a.sh', 'a.tf']) {
    const { policies } = await box.json(`check --format json ${file}`);
    expect(policies.map(({ errors, totalRetries, totalTime }) => [errors, totalRetries, totalTime])).toEqual(expected);
    expect(JSON.stringify(policies)).not.toMatch(/gcloud-would-refuse|zero-is-default/);
  }
});

describe.concurrent('writing a policy out', () => {
  test.for([
    [
      '--max-retry-attempts 2 --min-backoff 90 --max-backoff 1d0.6s --attempt-deadline 20',
      '--max-retry-attempts=2 --max-retry-duration=0s --min-backoff=1m30s --max-backoff=24h600ms --max-doublings=5 --attempt-deadline=20s',
    ],
    [
      '--profile scheduler --tries 3 --delay 1m',
      '--max-retry-attempts=2 --max-retry-duration=0s --min-backoff=1m --max-backoff=1m --max-doublings=5',
    ],
    [
      '--profile tasks --tries unlimited',
      '--max-attempts=unlimited --max-retry-duration=0s --min-backoff=0.1s --max-backoff=3600s --max-doublings=16',
    ],
    ['--cover 10m --delay 7s', '--tries=87 --delay=7s'],
    [
      '--profile gateway --retry-on 503 --seed 4',
      '--profile=gateway --max-retry-attempts=2 --min-backoff=25ms --jitter=full --retry-on=retriable-status-codes --retry-status-codes=503 --seed=4',
    ],
  ])('%s', async ([flags, line], { box }) => {
    expect((await box.retryctl(`plan --format flags ${flags}`)).stdout).toBe(`${line}\n`);
  });

  test.for([
    ['flags --jitter full', 'has no --jitter'],
    ['flags --timeout 1m', 'has no --timeout'],
    ['flags --retry-on 5xx', 'has no --retry-on'],
    ['flags --max-doublings 0', '--max-doublings 0 as unset'],
    ['flags --min-backoff 1us', 'gcloud would round'],
    ['flags --attempt-deadline 1s', '15s to 30m'],
    ['terraform --max-retry-duration 1.5s', 'whole seconds'],
    ['terraform --profile tasks --attempt-deadline 1m', 'has no --attempt-deadline'],
    ['terraform --profile tasks --multiplier 3', 'has no --multiplier'],
    ['terraform --profile tasks --linear-step 1s --max-doublings 1', 'has no --linear-step'],
    ['terraform --tries 3', '--format flags'],
    ['csv --clients 5', 'use table or json'],
    ['json --clients 1000000001', 'use 1 to'],
    ['json --cover 1m --outcomes 503', 'cannot be used with'],
  ])('--format %s is refused', async ([flags, message], { box }) => {
    expect(await box.retryctl(`plan --format ${flags}`)).toSatisfy(refusal(message));
  });

  test.for([
    'route: { cluster: a, timeout: 0s, retry_policy: { retry_on: 5xx, num_retries: 20 } }',
    'methodConfig: [{ name: [{}], retryPolicy: { maxAttempts: 4, initialBackoff: 1s, maxBackoff: 3s, backoffMultiplier: 1.6, retryableStatusCodes: [UNAVAILABLE] } }]',
  ])('the flags for %s are ones that retryctl takes', async (input, { box }) => {
    const flags = (await box.retryctl('plan --format flags --from -', { input })).stdout.trim();
    const { retries } = await box.json('plan --format json --from -', { input });
    expect((await box.json(`plan --format json ${flags}`)).retries).toEqual(retries);
  });

  test("the page's settings can be pasted from a narrow terminal", async ({ box }) => {
    const flags = '--profile tasks --tries 30 --max-backoff 9s --max-doublings 2 --jitter 5%';
    const page = stripVTControlCharacters((await box.terminal(`stty cols 40; retryctl plan ${flags}`).done).stdout);
    const [pasted] = /^ {2}--(.*\\\n)+.*/m.exec(page.replaceAll('\r', ''));
    expect(await box.prints(`retryctl plan --format csv ${pasted}`)).toBe(
      await box.prints(`retryctl plan --format csv ${flags}`),
    );
    expect(page.replaceAll('\r\n', ' ')).toContain('no such setting as --jitter in Cloud Tasks');
  });
});
