import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { allOf, bucket, fixedWindow, flaky, seeded, simulate, slots } from '../support/pretend-servers.ts';

const WAITS = [1000, 2000, 4000, 8000];

function expectPolicyKept({ requests }) {
  const earlier = new Map();
  const broken = requests.filter(({ item, now, end }) => {
    const ends = earlier.get(item) ?? [];
    earlier.set(item, [...ends, end]);
    return ends.length > 0 && !(now + 1e-3 >= ends.at(-1) + WAITS[ends.length - 1]);
  });
  expect(broken).toEqual([]);
}

const between = ({ requests }, from, to) => requests.filter(({ now }) => now >= from * 1000 && now < to * 1000).length;
const downFor =
  (from, to, status) =>
  ({ now }) =>
    now > from * 1000 && now < to * 1000 ? status : 200;

// Each row has the least time in seconds that the server allows, and how far above that a batch may be.
describe('a limited server is used nearly to the full, and no item is lost', () => {
  test.for([
    ['1 a second', bucket(1), { items: 300 }, 300, 1.15],
    ['7 a second, one at a time', bucket(7), { items: 400, jobs: 1 }, 57, 1.15],
    ['40 a second, with 503', bucket(40, { status: 503 }), { items: 1200, latency: 10 }, 30, 1.15],
    ['300 a second', bucket(300), { items: 4000, latency: 15, jobs: 32 }, 13.3, 1.15],
    ['5,000 a second', bucket(5000), { items: 15_000, jobs: 100, latency: 2 }, 3, 1.15],
    ['60 a second, with no burst', bucket(60, { burstSeconds: 0 }), { items: 1000, latency: 3 }, 16.7, 1.15],
    ['20 a second, with a long burst', bucket(20, { burstSeconds: 10 }), { items: 1500 }, 65, 1.15],
    ['50 in each second', fixedWindow(50, 1000), { items: 1500 }, 29, 1.15],
    ['1,000 in each minute', fixedWindow(1000, 60_000), { items: 4000 }, 180, 1.15],
    ['2 at once', slots(2), { items: 500, latency: 100 }, 25, 1.15],
    ['7 at once, for 30s each', slots(7), { items: 700, latency: 30_000 }, 3000, 1.15],
    ['7 at once, of 64, for 30s each', slots(7), { items: 700, latency: 30_000, jobs: 64 }, 3000, 1.15],
    ['120 at once, of 500', slots(120), { items: 6000, latency: 1000, jobs: 500 }, 50, 1.15],
    ['two clients at 80 a second', bucket(80), { items: 1200, clients: 2 }, 30, 3],
    ['4 a second, for 20s each', bucket(4, { burstSeconds: 5 }), { items: 2500, latency: 20_000, jobs: 200 }, 640, 2],
  ])('%s', async ([, server, options, least, allowance]) => {
    const seen = await simulate(server, options);
    expectPolicyKept(seen);
    expect(seen.lost).toBe(0);
    expect(seen.seconds).toBeLessThan(least * allowance + 3);
    // All that start at once are sent before any answer can slow them.
    expect(seen.extra).toBeLessThan(0.15 * seen.ended + 50 + (options.jobs ?? 0));
  });
});

test('the pace falls with the limit, and rises with it again', async () => {
  const seen = await simulate(
    bucket((now) => (now < 10_000 || now > 40_000 ? 200 : 15)),
    { items: 6000 },
  );
  expect(seen.lost).toBe(0);
  expect(between(seen, 20, 40) / 20).toBeLessThan(18);
  expect(between(seen, 52, 57) / 5).toBeGreaterThan(170);
});

// In order, it is the window that an item with several retries would fill.
test.for([503, 429, 500])('a tenth that fail at random with %i do not slow it', async (status) => {
  const seen = await simulate(flaky(0.1, status, seeded(status)), { items: 8000, latency: 20, isOrdered: false });
  expect(between(seen, 0, 8) / 8).toBeGreaterThan(800);
});

test.for([503, 429, 500, undefined])(
  'an outage with %s gets one request a second, and then the old pace',
  async (status) => {
    const seen = await simulate(downFor(1, 120, status), { items: 3000, latency: 20 });
    expectPolicyKept(seen);
    expect([seen.lost, between(seen, 10, 110)]).toEqual([0, 100]);
    expect(seen.seconds).toBeLessThan(125);
  },
);

test('a limited server that is down for a few seconds is soon at its limit again', async () => {
  const seen = await simulate(allOf(downFor(4, 9, 503), bucket(100)), { items: 1500 });
  expect(between(seen, 10, 12) / 2).toBeGreaterThan(80);
});

test('a server that stays down is given up after five minutes, and one that was never there after the waits', async () => {
  const down = await simulate(downFor(1, Infinity, 500), { items: 5000, latency: 20 });
  expect([Math.round(down.seconds), down.ended, down.givenUp]).toEqual([302, 5000, [expect.stringContaining('5m')]]);
  const absent = await simulate(() => undefined, { items: 5000 });
  expect([Math.round(absent.seconds), absent.lost, absent.givenUp]).toEqual([16, 5000, ['has taken no connection']]);
});

test('a run of bad items costs only those, and refused credentials end the batch', async () => {
  const badRun = (status) => simulate(({ item }) => (item >= 100 && item < 160 ? status : 200), { items: 1000 });
  for (const status of [404, 429, 500, 503]) expect(await badRun(status)).toMatchObject({ lost: 60, givenUp: [] });
  const refused = await badRun(401);
  expect(refused.givenUp).toEqual(['refused the credentials of 20 items in a row (HTTP 401)']);
  expect(refused.requests.length).toBeLessThan(140);
});

test('whatever the server, every batch ends, and no item is sent more often or sooner than its policy says', async () => {
  const oneOf = (...values) => fc.constantFrom(...values);
  const servers = fc.array(
    fc.oneof(
      oneOf(1, 9, 70, 900, 5000).map((rate) => () => bucket(rate)),
      oneOf(1, 3, 40).map((count) => () => slots(count)),
      oneOf(500, 7000).map((length) => () => fixedWindow(30, length)),
      oneOf(0.05, 0.5).map((share) => () => flaky(share)),
      oneOf(5, 900).map((end) => () => downFor(0.2, end, 503)),
      oneOf(429, 500).map(
        (status) =>
          () =>
          ({ item }) =>
            item % 100 < 30 ? status : 200,
      ),
    ),
    { minLength: 1, maxLength: 3 },
  );
  const options = fc.record({ jobs: oneOf(1, 4, 16, 500), latency: oneOf(1, 80, 30_000), clients: oneOf(1, 2) });
  const holds = async (makers, chosen) => {
    const seen = await simulate(allOf(...makers.map((make) => make())), { items: 200, ...chosen });
    expectPolicyKept(seen);
    expect(seen.ended).toBe(200 * chosen.clients);
  };
  await fc.assert(fc.asyncProperty(servers, options, holds), { seed: 3, numRuns: 80 });
});
