import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SECOND } from '../../src/common/duration.ts';
import { loadOf } from '../../src/plan/client-load.ts';
import { oddsOf } from '../../src/plan/odds.ts';
import { seededDraw } from '../../src/policy/jitter.ts';
import { Timeline } from '../../src/policy/timeline.ts';
import { policyOf } from '../support/policies.ts';

const CLIENTS = 6000;
const policies = fc
  .record({
    limit: fc.oneof(
      fc.record({ tries: fc.integer({ min: 2, max: 12 }) }),
      fc.record({ maxRetryDuration: fc.integer({ min: 5, max: 40 }) }),
      fc.record({ tries: fc.constant('unlimited'), timeout: fc.integer({ min: 15, max: 40 }) }),
    ),
    waits: fc.constantFrom({}, { delays: 3 }, { multiplier: 1.5 }, { minBackoff: 2, maxDoublings: 1 }),
    jitter: fc.constantFrom('none', 'full', 'equal', '20%'),
  })
  .map(({ limit, waits, jitter }) => policyOf({ profile: 'local', ...limit, ...waits, jitter }));

/** When each client's retries start, as a real run with its own seed would have them. */
function simulate(policy) {
  const timeline = new Timeline(policy);
  return Array.from({ length: CLIENTS }, (_, seed) => Array.from(timeline.walk(seededDraw(seed)), ({ at }) => at));
}

const sum = (values) => values.reduce((a, b) => a + b, 0);

test('the load and the odds agree with a plain simulation', () => {
  const property = fc.property(policies, fc.constantFrom(0.05, 0.3, 0.7), (policy, rate) => {
    const clients = simulate(policy);
    const { slice, retries, peak } = loadOf(policy, 0n, CLIENTS, 1000);
    const counted = retries.map(() => 0);
    for (const at of clients.flat()) counted[Math.min(Number(at / slice), counted.length - 1)] += 1;
    expect(retries.length >= 50 && retries.length <= 200).toBe(true);
    expect(sum(retries.map((count, index) => Math.abs(count - counted[index]))) / sum(counted)).toBeLessThan(0.08);
    expect(Math.abs(peak / Math.max(...counted) - 1)).toBeLessThan(0.15);

    const chances = fc.sample(fc.noBias(fc.nat(999_999)), { seed: 1, numRuns: CLIENTS });
    const runs = clients.map((starts, index) => {
      const failures = Math.floor(Math.log((chances[index] + 1) / 1e6) / Math.log(rate));
      const made = Math.min(failures, starts.length);
      return { succeeds: failures <= starts.length, attempts: made + 1, end: starts[made - 1] ?? 0n };
    });
    const odds = oddsOf(policy, 0n, rate);
    expect(Math.abs(odds.success - runs.filter(({ succeeds }) => succeeds).length / CLIENTS)).toBeLessThan(0.02);
    expect(odds.meanAttempts / (sum(runs.map(({ attempts }) => attempts)) / CLIENTS)).toBeCloseTo(1, 1);
    expect(runs.filter(({ end }) => end <= odds.p99).length / CLIENTS).toBeGreaterThan(0.985);
    expect(runs.filter(({ end }) => end < odds.p99).length / CLIENTS).toBeLessThan(0.995);
  });
  fc.assert(property, { seed: 4, numRuns: 25, endOnFailure: true });
});

test.each([
  ['exactly 99% after two attempts', { tries: 5 }, 0n, 0.1, { p99: SECOND }],
  ['no failures', { tries: 5 }, 2n * SECOND, 0, { success: 1, meanAttempts: 1, p99: 2n * SECOND }],
  ['only failures', { tries: 3 }, 0n, 1, { success: 0, meanAttempts: 3, p99: 3n * SECOND }],
  ['only failures, for ever', { tries: 'unlimited' }, 0n, 1, { success: 0, meanAttempts: null, p99: null }],
  ['attempts that pass their deadline', { tries: 2, attemptDeadline: 1 }, 2n * SECOND, 0.5, { success: 0 }],
  ['a last attempt that the timeout cuts', { tries: 2, timeout: 4 }, 2n * SECOND, 0.5, { success: 0.5 }],
])('the odds with %s', (_name, settings, duration, rate, expected) => {
  expect(oddsOf(policyOf({ profile: 'local', ...settings }), duration, rate)).toMatchObject(expected);
});

test('the load of an endless policy is that of its first retries, and says so', () => {
  const { retries, firstRetries } = loadOf(policyOf({ profile: 'local', tries: 'unlimited' }), 0n, 1e9, 1000);
  expect([sum(retries), firstRetries]).toEqual([1e12, 1000]);
});
