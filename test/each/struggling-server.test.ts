import { describe, expect } from 'vitest';
import { progressLine } from '../../src/batch/progress.ts';
import { SECOND } from '../../src/common/duration.ts';
import { serve } from '../support/http-servers.ts';
import { test } from '../support/sandbox.ts';

const EACH = 'retryctl http --each --delay 1ms';
const answering =
  (status, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end();

describe.concurrent('a batch against a server in trouble', () => {
  test('loses no item to a limit on requests at once', async ({ box, defer }) => {
    let serving = 0;
    const limited = (response) => {
      if (serving >= 3) return response.writeHead(503).end();
      serving += 1;
      return setTimeout(() => [(serving -= 1), response.end('ok\n')], 20);
    };
    const env = { URL: defer(await serve([limited])).url };
    expect(await box.prints(`seq 150 | retryctl http -q --each -j 16 --tries 5 $URL/{} | wc -l`, { env })).toBe('150');
  });

  test.for([
    [401, '', 'refused the credentials of 20 items in a row (HTTP 401)', '20 with HTTP 401'],
    [
      500,
      '--max-retry-after 0s',
      'has been failing for 0s, which is all that --max-retry-after allows',
      '20 with HTTP 500',
    ],
  ])(
    'gives up after 20 of %i, in one message, and lists every item',
    async ([status, flags, why, cause], { box, defer }) => {
      const server = defer(await serve([answering(status)]));
      const script = `seq 500 | ${EACH} --tries 1 ${flags} --failed-items again $URL/{} 2>err; echo $?; wc -l <again; tail -n +21 err`;
      expect((await box.prints(script, { env: { URL: server.url } })).split('\n')).toEqual([
        '123',
        '500',
        `retryctl: ${server.url} ${why}; its other items are not sent`,
        `retryctl: 500 of 500 items failed (480 not sent, ${cause}); again lists them`,
      ]);
      expect(server.requests).toHaveLength(20);
    },
  );

  test('a long Retry-After on a 404 ends no other item', async ({ box, defer }) => {
    const server = defer(await serve([answering(404, { 'retry-after': 9999 }), (response) => response.end('ok')]));
    expect(await box.prints(`seq 3 | ${EACH} $URL/{} 2>/dev/null; echo " $?"`, { env: { URL: server.url } })).toBe(
      'okok 123',
    );
  });

  test('a success that uses up the quota pauses the origin', async ({ box, defer }) => {
    const times = [];
    const lastOfQuota = (response) => {
      times.push(performance.now());
      answering(200, { 'x-ratelimit-remaining-requests': 0, 'x-ratelimit-reset-requests': '400ms' })(response);
    };
    await box.prints(`seq 2 | ${EACH} $URL/{}`, { env: { URL: defer(await serve([lastOfQuota])).url } });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(400);
  });
});

test.for([
  [{}, '12 done; 4 running'],
  [{ perSecond: 1234.5, failed: 3, waiting: 9 }, '12 done, 3 failed; 1,235/s; 4 running, 9 waiting'],
  [
    { perSecond: 0.5, total: 48, delay: { kind: 'slowed' } },
    '25%: 12 done; slowed to 0.5/s by the server, 1m 12s left; 4 running',
  ],
  [
    { perSecond: 3, delay: { kind: 'paused', left: 30n * SECOND } },
    '12 done; paused for 30s, as the server asks; 4 running',
  ],
  [{ delay: { kind: 'down', left: 299n * SECOND } }, '12 done; server down: probing for 4m 59s more; 4 running'],
])('the line of progress: %$', ([changes, expected]) => {
  expect(progressLine({ done: 12, failed: 0, running: 4, waiting: 0, perSecond: 0, ...changes })).toBe(expected);
});
