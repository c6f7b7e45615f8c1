import { stripVTControlCharacters } from 'node:util';
import { describe, expect } from 'vitest';
import { refusal, test } from '../support/sandbox.ts';

const ENDLESS = '--profile local --max-retry-attempts unlimited';

describe.concurrent('plan', () => {
  test('json has every field', async ({ box }) => {
    const { origins, ...plan } = await box.json('plan --format json --max-retry-attempts 2');
    expect(plan).toEqual({
      profile: 'scheduler',
      policy: {
        maxRetryAttempts: 2,
        maxRetryDuration: 0,
        minBackoff: 5,
        maxBackoff: 3600,
        maxDoublings: 5,
        linearStep: 160,
        delays: null,
        multiplier: null,
        jitter: 'none',
        attemptDeadline: null,
        timeout: null,
        retryOn: ['any'],
        retryStatusCodes: [],
      },
      retries: [
        { retry: 1, wait: 5, at: 5, phase: 'initial' },
        { retry: 2, wait: 10, at: 15, phase: 'doubling' },
      ],
      truncated: false,
      totalRetries: 2,
      totalTime: 15,
      stop: 'limits-reached',
      warnings: [],
    });
    expect(origins).toEqual(
      Object.fromEntries(Object.keys(plan.policy).map((key) => [key, key === 'maxRetryAttempts' ? 'flag' : 'default'])),
    );
  });

  test('json keeps digits that a double would lose', async ({ box }) => {
    const { stdout } = await box.retryctl(
      'plan --format json --limit 0 --profile local --max-retry-duration 315576000000s --min-backoff 7ns --max-backoff 7ns',
    );
    expect(stdout).toContain('"totalRetries":45082285714285714286,\n  "totalTime":315576000000,');
  });

  test.for([ENDLESS, '--profile local --max-retry-duration 1m --min-backoff 0'])(
    '%s has no totals, and says why',
    async (flags, { box }) => {
      expect(await box.json(`plan ${flags} --format json`)).toMatchObject({
        totalRetries: null,
        totalTime: null,
        stop: null,
        truncated: true,
      });
      expect((await box.retryctl(`plan ${flags}`)).stdout).toMatch(
        /^Never stops, because the (count is unlimited|waits are zero)/,
      );
    },
  );

  test('a seeded plan has totals only if the list is whole', async ({ box }) => {
    const flags = 'plan --format json --max-retry-attempts 3 --jitter full --seed 1 --limit';
    const whole = await box.json(`${flags} 3`);
    expect(whole).toMatchObject({ truncated: false, totalTime: whole.retries[2].at });
    expect(await box.json(`${flags} 2`)).toMatchObject({
      truncated: true,
      totalTime: null,
      retries: whole.retries.slice(0, 2),
    });
  });

  test('csv has clock times with --start, and its warnings go to stderr', async ({ box }) => {
    const { stdout, stderr } = await box.retryctl(
      'plan --format csv --max-retry-attempts 1 --min-backoff 90 --start 2027-01-04T09:00 --time-zone Asia/Tokyo',
    );
    expect(stdout).toBe('retry,wait,at,phase,time\n1,90,90,initial,2027-01-04T00:01:30.000Z\n');
    expect(stderr).toContain('gcloud-would-refuse');
  });

  test('an endless list goes only into a pipe, and ends quietly with its reader', async ({ box }) => {
    expect(await box.bash(`set -o pipefail; retryctl plan ${ENDLESS} --format delays | head -2`)).toMatchObject({
      status: 0,
      stdout: '1\n2\n',
      stderr: '',
    });
    expect(await box.bash(`retryctl plan ${ENDLESS} --format csv >file`)).toSatisfy(refusal('--limit'));
  });

  test('a full disk is a failure', async ({ box }) => {
    expect(await box.bash('retryctl plan >/dev/full')).toMatchObject({
      status: 125,
      stderr: 'retryctl: cannot write to stdout: no space left on device\n',
    });
  });

  test.for([
    ['503,connect-failure,200', 2, 'succeeded'],
    ['timeout,404', 1, 'not-retryable'],
    ['UNAVAILABLE', 3, 'limits-reached'],
    ['429,ok', 1, 'succeeded'],
  ])('--outcomes %s', async ([outcomes, totalRetries, stop], { box }) => {
    expect(await box.json(`plan --format json --profile local --outcomes ${outcomes}`)).toMatchObject({
      totalRetries,
      stop,
    });
  });

  test('a schedule gives the skipped runs and the next one', async ({ box }) => {
    const args = [
      ...'plan --max-retry-attempts 2 --min-backoff 4m --start 2027-05-01T10:00Z --schedule'.split(' '),
      '*/5 * * * *',
    ];
    expect(await box.json([...args, '--format=json'])).toMatchObject({
      skippedRuns: 2,
      nextRun: '2027-05-01T10:15:00.000Z',
      warnings: [{ code: 'skipped-runs' }],
    });
    expect((await box.retryctl(args)).stdout.replaceAll('\n', ' ')).toContain(
      'skips 2 runs (2027-05-01 10:05:00, 2027-05-01 10:10:00)',
    );
  });

  test.for([
    ['--attempt-deadline 30m', { totalTime: 12_040, skippedRuns: 3 }],
    ['--attempt-deadline 30m --attempt-duration 1s', undefined],
    ['--attempt-deadline 30m --outcomes 503', undefined],
    ['--attempt-deadline 2h --max-retry-attempts 0', { totalTime: 7200, skippedRuns: 0 }],
  ])('the worst case for %s', async ([flags, worstCase], { box }) => {
    const args = ['plan --format json --max-retry-attempts 5 --min-backoff 40s', flags].flatMap((part) =>
      part.split(' '),
    );
    expect((await box.json([...args, '--schedule', '0 * * * *'])).worstCase).toEqual(worstCase);
  });

  test.for([
    ['30m', ['skipped-runs-if-hung']],
    ['1m', []],
  ])('check, of an hourly job with a deadline of %s', async ([deadline, codes], { box }) => {
    const input = `gcloud scheduler jobs create http j --uri https://a.test --schedule '0 * * * *' --max-retry-attempts 5 --attempt-deadline ${deadline}`;
    const { policies } = await box.json('check --format json -', { input });
    expect(policies[0].warnings.map(({ code }) => code)).toEqual(codes);
  });

  test('a long first attempt that succeeds delays the next run, and nothing speaks of failures', async ({ box }) => {
    const page = await box.prints("retryctl plan --outcomes 200 --attempt-duration 2h --schedule '0 * * * *' | xargs");
    expect(page).toContain('that run is delayed until');
    expect(page).not.toMatch(/fail|retries|skips/i);
  });

  test.for([
    ["2h --schedule '0 9,10 * * *'", 'the most is just under 1h, because the next scheduled run comes after 1h'],
    ['2h --tries unlimited --timeout 1h', 'because the timeout is 1h'],
    ['40d --profile tasks', 'because Cloud Tasks deletes a task after 31d'],
    ['1h --tries 5 --jitter full', 'the most is 0s, because jitter full can make every wait zero'],
    ['1h --max-backoff 1m', 'the most is 5m, because --max-backoff 1m must stay as given and Cloud Scheduler allows 5'],
  ])('an outage that cannot be covered gets the most that can, and why: %s', async ([flags, reason], { box }) => {
    const result = await box.bash(`retryctl plan --cover ${flags}`);
    expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(reason) });
  });

  test('several bad conditions get the list of good ones once', async ({ box }) => {
    expect((await box.retryctl('plan --retry-on foo,bar')).stderr.match(/foo'|bar'|gateway-error/g)).toHaveLength(3);
  });

  const POLICIES = [
    '--cover 1h --clients 1000000000 --failure-rate 0.5',
    '--max-retry-attempts 0',
    '--max-retry-attempts 2 --max-retry-duration 365d --start now --time-zone America/Argentina/Buenos_Aires',
    `${ENDLESS} --jitter equal --outcomes 503,connect-failure`,
    '--profile tasks --max-attempts 9000 --jitter full --seed 2',
    '--profile local --max-retry-duration 315576000000s --min-backoff 1ns --max-backoff 9999d --max-doublings 40 --jitter full',
    '--profile local --max-retry-attempts 1000000000 --min-backoff 1.000000001s --max-backoff 365d',
  ];
  test.for(POLICIES.flatMap((flags) => [80, 40].map((width) => [width, flags])))(
    'fits %i columns: %s',
    async ([width, flags], { box }) => {
      const { stdout, status } = await box.terminal(`stty cols ${width}; retryctl plan ${flags}`).done;
      const lines = stripVTControlCharacters(stdout).split('\r\n');
      expect(status).toBe(0);
      expect(lines.filter((line) => line.length > width)).toEqual([]);
      expect(lines.length).toBeLessThan(width === 80 ? 50 : 75);
    },
  );

  test('bars start in one column when a narrow terminal drops others', async ({ box }) => {
    const { stdout } = await box.terminal('stty cols 40; NO_COLOR=1 retryctl plan --max-retry-attempts 5 --jitter full')
      .done;
    const starts = stdout
      .split('\n')
      .map((line) => line.indexOf('░'))
      .filter((column) => column >= 0);
    expect(starts).toEqual(Array(5).fill(starts[0]));
  });

  test('colour comes only on a terminal, and never with NO_COLOR', async ({ box }) => {
    expect((await box.terminal('retryctl plan').done).stdout).toContain('\x1b[1m');
    expect((await box.terminal('NO_COLOR=1 retryctl plan; NO_COLOR=1 retryctl -h').done).stdout).not.toContain('\x1b');
    expect((await box.retryctl('plan', { env: { FORCE_COLOR: '1' } })).stdout).not.toContain('\x1b');
  });
});
