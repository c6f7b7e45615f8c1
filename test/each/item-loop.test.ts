import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleepUntil } from '../../src/common/clock.ts';
import { MILLISECOND, SECOND } from '../../src/common/duration.ts';
import { ItemLoop } from '../../src/batch/item-loop.ts';
import { drawLongest } from '../../src/policy/jitter.ts';
import { policyOf } from '../support/policies.ts';
import { PretendClock } from '../support/pretend-clock.ts';

/** An item says how long its attempts take, how many fail, its origin, and the seconds that its failures ask for. */
async function runEach(items, { flags = {}, jobs = 1, rate, isOrdered = true } = {}) {
  const clock = new PretendClock();
  const { signal } = new AbortController();
  const seen = { attempts: [], delivered: [], ends: [], mostOpen: 0 };
  let taken = 0;
  const begin = async ({ takes = 0, failures = 0, origin, asks }, index) => ({
    origin,
    draw: drawLongest,
    observers: [],
    target: {
      async attempt(number) {
        const attempt = { index, number, start: Number(clock.now() / MILLISECOND), takes };
        seen.attempts.push(attempt);
        if (takes) await sleepUntil(clock, clock.now() + BigInt(takes) * MILLISECOND, new AbortController().signal);
        if (number > failures) return { verdict: { result: 'succeeded' } };
        const retryAfter = asks && { asked: BigInt(asks) * SECOND, allowed: 300n * SECOND };
        return { verdict: { result: 'retryable', retryAfter }, answer: { status: 403, wait: retryAfter?.asked } };
      },
      discard: async () => {},
      deliver: async () => {},
      close() {},
    },
  });
  const each = new ItemLoop({
    policy: policyOf({ profile: 'local', delays: '1s', tries: '3', ...flags }),
    clock,
    interrupt: signal,
    jobs,
    rate,
    patience: { longestWait: 300n * SECOND },
    isOrdered,
    async next() {
      seen.mostOpen = Math.max(seen.mostOpen, taken - seen.ends.length);
      return taken < items.length
        ? { ...items[taken], text: { length: items[taken].size ?? 1 }, line: ++taken }
        : undefined;
    },
    begin,
    settle() {},
    isDelivered: ({ state }) => state === 'succeeded',
    deliver: async ({ item }) => void seen.delivered.push(item.line - 1),
    end: ({ item, state, last, error }) => seen.ends.push([item.line - 1, last?.decision.stop ?? error ?? state]),
    fail: (error) => expect.unreachable(error),
  });
  await clock.run(each.run());
  return { ...seen, starts: seen.attempts.map(({ index, start }) => `${index}@${start}`).join(' ') };
}

test('an item that waits holds no slot, and its retry goes before later items', async () => {
  const items = [{ failures: 1, takes: 100 }, { takes: 600 }, { takes: 600 }, { takes: 600 }];
  expect((await runEach(items)).starts).toBe('0@0 1@100 2@700 0@1300 3@1400');
});

test('a Retry-After pauses its own origin alone, even after the last attempt', async () => {
  const items = [{ origin: 'a', failures: 1, asks: 5 }, { origin: 'a' }, { origin: 'b' }, { origin: 'a' }];
  expect((await runEach(items)).starts).toBe('0@0 2@0 0@5000 1@5000 3@5000');
  expect((await runEach(items, { flags: { tries: '1' } })).starts).toBe('0@0 2@0 1@5000 3@5000');
});

test("the timeout is each item's own, and also ends its wait for a slot", async () => {
  const { ends } = await runEach([{ failures: 1 }, { takes: 900 }, { takes: 1900 }, {}], { flags: { timeout: '2s' } });
  expect(ends).toEqual([
    [0, 'timeout'],
    [1, 'succeeded'],
    [2, 'succeeded'],
    [3, 'succeeded'],
  ]);
});

test('a shorter Retry-After does not end a longer pause', async () => {
  const items = [{ takes: 10, failures: 1, asks: 60 }, { takes: 20, failures: 1, asks: 1 }, {}];
  const { attempts } = await runEach(items, { jobs: 2 });
  expect(attempts.map(({ start }) => start)).toEqual([0, 0, 60_010, 60_010, 60_020]);
});

test('behind a slow item, at most 1,000 are open, or 16 MiB of them, or as many as there are jobs', async () => {
  const mostOpen = async (size, options) =>
    (await runEach([{ takes: 9, size }, ...Array.from({ length: 1500 }, () => ({ size }))], { jobs: 2, ...options }))
      .mostOpen + 1;
  expect([await mostOpen(1), await mostOpen(1 << 20), await mostOpen(1, { jobs: 1200 })]).toEqual([1000, 16, 1200]);
  expect(await mostOpen(1, { isOrdered: false })).toBeLessThan(10);
});

test('whatever the items, the slots, the rate, the pauses and the order all hold', async () => {
  const item = fc.record({
    takes: fc.integer({ min: 1, max: 2000 }),
    failures: fc.nat(3),
    origin: fc.constantFrom('a', 'b'),
    asks: fc.constantFrom(undefined, undefined, 2),
  });
  const options = fc.record({ jobs: fc.integer({ min: 1, max: 5 }), rate: fc.constantFrom(undefined, 0.5, 1, 3, 50) });
  const holds = async (items, { jobs, rate }) => {
    const { attempts, delivered, ends } = await runEach(items, { jobs, rate });
    expect(delivered).toEqual(items.flatMap(({ failures }, index) => (failures < 3 ? index : [])));
    expect(ends).toHaveLength(items.length);
    for (const { start, index } of attempts) {
      const count = (isCounted) => attempts.filter(isCounted).length;
      expect(count((other) => other.start <= start && start < other.start + other.takes)).toBeLessThanOrEqual(jobs);
      expect(count((other) => other.start >= start && other.start < start + 1000)).toBeLessThanOrEqual(
        Math.ceil(rate ?? Infinity),
      );
      const pauses = (other) => {
        const { origin, asks, failures } = items[other.index];
        const sinceItEnded = start - other.start - other.takes;
        return (
          origin === items[index].origin && asks && other.number <= failures && sinceItEnded > 0 && sinceItEnded < 2000
        );
      };
      expect(count(pauses)).toBe(0);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(item, { maxLength: 25 }), options, holds), { seed: 15, numRuns: 150 });
});
