// Servers on the pretend clock, and a batch against them. Times are milliseconds.
import { setMaxListeners } from 'node:events';
import { ItemLoop } from '../../src/batch/item-loop.ts';
import { sleepUntil } from '../../src/common/clock.ts';
import { SECOND } from '../../src/common/duration.ts';
import { drawLongest } from '../../src/policy/jitter.ts';
import { policyOf } from './policies.ts';
import { PretendClock } from './pretend-clock.ts';

export const seeded = (seed) => () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

/** A token bucket. `rateAt` gives the limit a second, and `burstSeconds` how much of it can be saved up. */
export function bucket(rateAt, { status = 429, burstSeconds = 0.1 } = {}) {
  let [tokens, last] = [Infinity, 0];
  return ({ now }) => {
    const rate = typeof rateAt === 'number' ? rateAt : rateAt(now);
    tokens = Math.min(Math.max(1, rate * burstSeconds), tokens + ((now - last) * rate) / 1000);
    last = now;
    return tokens >= 1 && tokens-- > 0 ? 200 : status;
  };
}

export const slots =
  (count) =>
  ({ serving }) =>
    serving < count ? 200 : 503;

export function fixedWindow(count, length) {
  let [window, used] = [0, 0];
  return ({ now }) => {
    if (Math.floor(now / length) > window) [window, used] = [Math.floor(now / length), 0];
    return ++used <= count ? 200 : 429;
  };
}

export function flaky(share, status = 503, random = seeded(7)) {
  return () => (random() < share ? status : 200);
}

/** The first answer that is not 200. */
export const allOf =
  (...servers) =>
  (request) =>
    servers.reduce((status, server) => (status === 200 ? server(request) : status), 200);

/** An accepted request takes `latency`, give or take `spread` of it, and a refused one `refusalLatency`. */
export async function simulate(server, options) {
  const { items, jobs = 16, latency = 1, refusalLatency = 1, spread = 0.2, clients = 1, flags } = options;
  const clock = new PretendClock();
  const { signal } = new AbortController();
  setMaxListeners(0, signal);
  const random = seeded(options.seed ?? 24);
  const now = () => Number(clock.now()) / 1e6;
  const seen = { requests: [], lost: 0, ended: 0, givenUp: [] };
  let serving = 0;
  const attemptFor = (item) => async () => {
    const request = { item, now: now(), serving };
    const status = (request.status = server(request));
    seen.requests.push(request);
    const isAccepted = status === 200;
    const takes = (isAccepted ? latency : refusalLatency) * (1 + spread * (2 * random() - 1));
    serving += Number(isAccepted);
    await sleepUntil(clock, clock.now() + BigInt(Math.round(takes * 1e6)), new AbortController().signal);
    serving -= Number(isAccepted);
    request.end = now();
    const failure = status >= 400 && status < 429 ? 'not-retryable' : 'retryable';
    return {
      verdict: { result: isAccepted ? 'succeeded' : failure },
      answer: { status, hasConnected: status !== undefined },
    };
  };
  const runClient = (client) => {
    let taken = 0;
    const target = (item) => ({
      attempt: attemptFor(item),
      discard: async () => {},
      deliver: async () => {},
      close() {},
    });
    return new ItemLoop({
      policy: policyOf({ profile: 'local', delays: '1s,2s,4s,8s', tries: '5', ...flags }),
      clock,
      interrupt: signal,
      jobs,
      patience: { longestWait: 300n * SECOND, ifNeverConnected: 15n * SECOND },
      onGivenUp: (_origin, why) => seen.givenUp.push(why),
      isOrdered: options.isOrdered ?? true,
      next: async () => (taken < items ? { text: '', line: ++taken } : undefined),
      begin: async (_item, index) => ({
        origin: 'a',
        draw: drawLongest,
        observers: [],
        target: target(client * items + index),
      }),
      settle() {},
      isDelivered: ({ state }) => state === 'succeeded',
      deliver: async () => {},
      end: ({ state }) => [(seen.ended += 1), (seen.lost += Number(state !== 'succeeded'))],
      fail(error) {
        throw error;
      },
    }).run();
  };
  await clock.run(Promise.all(Array.from({ length: clients }, (_, client) => runClient(client))));
  return { ...seen, seconds: now() / 1000, extra: seen.requests.length - items * clients };
}
