import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleepUntil, systemClock } from '../../src/common/clock.ts';
import { DAY, MILLISECOND, SECOND } from '../../src/common/duration.ts';
import { retry } from '../../src/engine/retry.ts';
import { Plan } from '../../src/plan/preview.ts';
import { drawLongest, seededDraw } from '../../src/policy/jitter.ts';
import { judgeRequest } from '../../src/policy/judge-request.ts';
import { policyOf, resolve } from '../support/policies.ts';
import { PretendClock } from '../support/pretend-clock.ts';

/** Runs the engine on attempts that each take `duration`, and returns the steps. */
async function simulate(policy, { duration = 0n, verdictOf = () => ({ result: 'retryable' }), ...options } = {}) {
  const clock = options.clock ?? new PretendClock();
  const steps = [];
  const attempt = async (number, cut) => {
    await sleepUntil(clock, clock.now() + duration, cut);
    return { verdict: verdictOf(number, cut.aborted) };
  };
  const observers = [{ finished: (step) => steps.push(step) }];
  await clock.run(
    retry(
      { attempt },
      { policy, draw: drawLongest, interrupt: new AbortController().signal, observers, ...options, clock },
    ),
  );
  return steps;
}

const decisions = (steps) => steps.map(({ decision }) => decision.stop ?? Number(decision.wait / SECOND));
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const seconds = (min, max) => fc.integer({ min: min * 4, max: max * 4 }).map((quarters) => quarters / 4);

test('plan, its closed-form totals and the engine agree on random policies', async () => {
  const growth = fc.oneof(
    fc.record({ minBackoff: seconds(0, 5), maxDoublings: maybe(fc.nat(5)), linearStep: maybe(seconds(0, 9)) }),
    fc.record({ delays: fc.array(seconds(0, 20), { minLength: 1, maxLength: 5 }).map(String) }),
    fc.record({ delays: seconds(0, 5), multiplier: fc.integer({ min: 100, max: 350 }).map((value) => value / 100) }),
  );
  const limits = fc.record({
    profile: fc.constantFrom('scheduler', 'gateway', 'tasks', 'local', 'poll'),
    maxRetryAttempts: fc.oneof(fc.nat(5), fc.nat(12), fc.constantFrom('unlimited', undefined)),
    maxRetryDuration: maybe(seconds(0, 90)),
    maxBackoff: maybe(seconds(5, 40)),
    jitter: fc.constantFrom('none', 'none', 'full', 'equal', '7%', '100%'),
    attemptDeadline: maybe(seconds(1, 3)),
    timeout: maybe(seconds(1, 120)),
  });
  const settings = fc.tuple(growth, limits).map((parts) => Object.assign({}, ...parts));
  const phases = new Set();
  const outcome = fc.constantFrom(
    { status: 503 },
    { status: 503 },
    { status: 404 },
    { status: 200 },
    { breakage: 'refused-stream' },
  );
  const scenario = fc.record({
    resolved: settings.map(resolve).filter(({ mistakes }) => mistakes.length === 0),
    seed: maybe(fc.integer()),
    attemptDuration: seconds(0, 4).map((value) => BigInt(value * 1e9)),
    outcomes: maybe(fc.array(outcome, { minLength: 1, maxLength: 4 })),
  });

  const property = fc.asyncProperty(scenario, async (request) => {
    const { resolved, seed, attemptDuration, outcomes } = request;
    const plan = new Plan({ ...request, limit: 200, fileWarnings: [] });
    fc.pre(!plan.isTruncated);
    const verdictOf = (number, wasCut) => {
      const planned = wasCut ? { breakage: 'reset' } : (outcomes?.[number - 1] ?? outcomes?.at(-1));
      return { result: outcomes ? judgeRequest(resolved.policy, planned).result : 'retryable' };
    };
    const draw = seed === undefined ? drawLongest : seededDraw(seed);
    const steps = await simulate(resolved.policy, { duration: attemptDuration, verdictOf, draw });

    const rows = [...plan.retries()];
    const last = steps.at(-1);
    for (const { phase } of rows) phases.add(phase);
    expect(rows.map(({ wait, at }) => [wait, at])).toEqual(
      steps.slice(1).map(({ at }, i) => [steps[i].decision.wait, at]),
    );
    expect(plan.totals).toEqual({
      retries: BigInt(last.number - 1),
      time: last.at + last.duration,
      stop: last.decision.stop,
    });
    expect(rows).toEqual(plan.isDrawn ? rows : rows.map((row) => plan.timeline.retryAt(row.retry)));
  });
  await fc.assert(property, { seed: 5, numRuns: 2000 });
  expect(phases).toEqual(new Set(['initial', 'doubling', 'linear', 'growing', 'fixed', 'capped', 'last']));
});

test('a wait of a year is waited out', async () => {
  const steps = await simulate(policyOf({ maxRetryAttempts: 1, minBackoff: '365d', maxBackoff: '365d' }));
  expect(steps.map(({ at }) => at)).toEqual([0n, 365n * DAY]);
});

test.each([
  ['lengthens a wait', { maxRetryAttempts: 1 }, 30n, [30, 'limits-reached']],
  ['never shortens one', { maxRetryAttempts: 1 }, 1n, [5, 'limits-reached']],
  ['may be too long', { maxRetryAttempts: 1 }, 301n, ['retry-after-too-long']],
  ['may pass the duration', { maxRetryDuration: 29 }, 30n, ['retry-after-too-long']],
  ['is never shortened to fit', { profile: 'local', maxRetryDuration: 29 }, 30n, ['retry-after-too-long']],
  ['may reach the timeout', { maxRetryAttempts: 1, timeout: 30 }, 30n, ['retry-after-too-long']],
  ['is not blamed when no retry was left', {}, 301n, ['limits-reached']],
])('Retry-After %s', async (_name, settings, asked, expected) => {
  const verdictOf = () => ({ result: 'retryable', retryAfter: { asked: asked * SECOND, allowed: 300n * SECOND } });
  expect(decisions(await simulate(policyOf(settings), { verdictOf }))).toEqual(expected);
});

test("a hook's time is part of the wait, and the timeout cuts it short", async () => {
  const withHookOf = (length, settings) => {
    const clock = new PretendClock();
    const beforeRetry = (_step, { signal: cut } = new AbortController()) =>
      sleepUntil(clock, clock.now() + length * SECOND, cut).then(() => !cut.aborted);
    return simulate(policyOf({ maxRetryAttempts: 1, ...settings }), { clock, beforeRetry });
  };
  expect((await withHookOf(3n))[1].at).toBe(5n * SECOND);
  expect((await withHookOf(8n))[1].at).toBe(8n * SECOND);
  expect(decisions(await withHookOf(8n, { timeout: 6 }))).toEqual(['timeout']);
});

test('an interrupt during a wait makes the attempt before it the last', async () => {
  const clock = new PretendClock();
  const controller = new AbortController();
  clock.at(7n * SECOND, () => controller.abort('SIGTERM'));
  const steps = await simulate(policyOf({ maxRetryAttempts: 5 }), { clock, interrupt: controller.signal });
  expect([decisions(steps), clock.now()]).toEqual([[5, 'interrupted'], 7n * SECOND]);
});

test("the system's clock is never early, however short or long the wait", async () => {
  let monthPassed = false;
  const cancel = systemClock.at(systemClock.now() + 30n * DAY, () => (monthPassed = true));
  for (let tenths = 0n; tenths < 60n; tenths += 1n) {
    const due = systemClock.now() + (tenths * MILLISECOND) / 10n;
    await new Promise((done) => systemClock.at(due, done));
    expect(systemClock.now()).toBeGreaterThanOrEqual(due);
  }
  cancel();
  expect(monthPassed).toBe(false);
});
