import { expect, test } from 'vitest';
import { statedWaitOf } from '../../src/transport/retry-after.ts';

const NOW = Date.parse('2027-01-04T00:00Z');
const millisecondsOf = (status, headers) => {
  const wait = statedWaitOf(status, headers, NOW);
  return wait === undefined ? undefined : Number(wait) / 1e6;
};
const openAi = (kind, remaining, reset) => ({
  [`x-ratelimit-remaining-${kind}`]: remaining,
  [`x-ratelimit-reset-${kind}`]: reset,
});

test.for([
  [{ 'retry-after-ms': '250.5', 'retry-after': '1' }, 250.5],
  [{ 'retry-after-ms': 'soon', 'retry-after': '1' }, 1000],
  [{ 'retry-after': '2', ratelimit: '"a";r=0;t=9' }, 2000],
  [{ ratelimit: '"hour";r=0;t=30, "day";r=7;t=900' }, 30_000],
  [{ ratelimit: '"hour";t=30;r=0, "day";r=0;t=900' }, 900_000],
  [{ ratelimit: '"a;r=0;t=5";r=10;t=30' }, undefined],
  [{ ratelimit: 'limit=100, remaining=0, reset=7' }, 7000],
  [{ ratelimit: 'limit=100, remaining=05, reset=7' }, undefined],
  [{ 'ratelimit-remaining': '0', 'ratelimit-reset': '3' }, 3000],
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(NOW / 1000 + 60) }, 60_000],
  [
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(NOW / 1000), date: 'Sun, 03 Jan 2027 23:59:50 GMT' },
    10_000,
  ],
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(NOW / 1000 - 5) }, 0],
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(NOW + 1500) }, 1500],
  [{ 'x-ratelimit-remaining': '1', 'x-ratelimit-reset': '60' }, undefined],
  [{ 'x-ratelimit-remaining': '0' }, undefined],
  [{ ...openAi('requests', '0', '20ms'), ...openAi('tokens', '9', '6m0s') }, 20],
  [{ ...openAi('requests', '0', '20ms'), ...openAi('tokens', '0', '1h6m0.5s') }, 3_960_500],
])('%j asks for %s ms', ([headers, expected]) => {
  expect([403, 429, 503].map((status) => millisecondsOf(status, headers))).toEqual([expected, expected, expected]);
});

test('on any other status, only Retry-After counts', () => {
  const quota = { 'retry-after-ms': '5', ratelimit: '"a";r=0;t=9' };
  expect([millisecondsOf(404, quota), millisecondsOf(500, { ...quota, 'retry-after': '1' })]).toEqual([
    undefined,
    1000,
  ]);
});
