import { expect, test } from 'vitest';
import { parseSize } from '../../src/common/sizes.ts';
import { parseInteger, splitGcloudMap } from '../../src/common/values.ts';
import { parseExitList } from '../../src/cli/flags/exit-list.ts';
import { parsePattern } from '../../src/policy/exit-rules.ts';
import { policyOf, resolve } from '../support/policies.ts';

test.each([
  [{ maxRetryAttempts: 6 }, '--max-retry-attempts 6: Cloud Scheduler allows 0 to 5; --profile local has no cap'],
  [{ maxRetryAttempts: 'unlimited' }, 'allows 0 to 5'],
  [{ maxAttempts: 7 }, 'allows 1 to 6'],
  [{ profile: 'gateway', maxRetryAttempts: 11 }, 'allows 0 to 10'],
  [{ profile: 'local', maxRetryAttempts: -1 }, 'use 0 or more, or unlimited'],
  [{ profile: 'tasks', maxAttempts: 0 }, 'counts the first attempt'],
  [{ maxRetryAttempts: '1.0' }, 'not a whole number'],
  [{ maxAttempts: 2, maxRetryAttempts: 1 }, 'cannot be used with --max-retry-attempts'],
  [{ profile: 'gateway', maxRetryDuration: '1s' }, 'use --timeout'],
  [{ minBackoff: '2h' }, '--min-backoff 2h is above the default --max-backoff of 1h'],
  [{ maxBackoff: '1s' }, 'the default --min-backoff of 5s is above --max-backoff 1s'],
  [{ minBackoff: 'x', maxBackoff: '1s' }, 'not a duration'],
  [{ timeout: 0 }, 'must be above zero'],
  [{ jitter: 'ful' }, 'did you mean full?'],
  [{ profile: 'local', linearStep: 1 }, 'add --max-doublings'],
  [{ retryOn: '5xx,rest' }, 'did you mean reset?'],
  [{ retryOn: '5xx,200' }, '300 to 599'],
  [{ retryStatusCodes: '429' }, 'add retriable-status-codes'],
  [{ retryOn: 'retriable-status-codes' }, 'nothing would be retried'],
  [{ profile: 'local', retryStatusCodes: '200' }, '300 to 599'],
])('%j is the one mistake "%s"', (settings, message) => {
  expect(resolve(settings).mistakes).toEqual([expect.stringContaining(message)]);
});

test('all mistakes are found at once', () => {
  expect(resolve({ maxRetryAttempts: 9, minBackoff: 'x', maxDoublings: -1, jitter: '' }).mistakes).toHaveLength(4);
});

test("a profile's statuses go with their condition", () => {
  expect(policyOf({ profile: 'local' }).retryStatusCodes).toEqual([408, 429]);
  expect(policyOf({ profile: 'local', retryOn: '5xx' }).retryStatusCodes).toEqual([]);
});

test('integers are read as gcloud reads them', () => {
  expect(['+3', '03', ' 3', '1_0', '-0'].map(parseInteger)).toEqual([3, 3, 3, 10, 0]);
});

test('sizes are read as coreutils reads them', () => {
  expect(['10', '10B', '1k', '1KB', '1.5MiB', '2 GB'].map(parseSize)).toEqual([10, 10, 1024, 1000, 1_572_864, 2e9]);
  for (const text of ['', '-1', 'lots', '1iB', '1PB']) expect(() => parseSize(text)).toThrow('not a size');
});

test('maps are read as gcloud reads them', () => {
  expect(Object.fromEntries(splitGcloudMap('A=1,B=x=y,A=2,C='))).toEqual({ A: '2', B: 'x=y', C: '' });
  expect(Object.fromEntries(splitGcloudMap('^;^A=1,2;B=3'))).toEqual({ A: '1,2', B: '3' });
});

test('exit lists take statuses, ranges, signals and timeout', () => {
  expect(parseExitList('2, 7-9,SIGKILL,timeout')).toEqual([2, 7, 8, 9, 137, 'timeout']);
  for (const text of ['0', '256', '9-7', '1-', '5xx']) expect(() => parseExitList(text)).toThrow('1 to 255');
});

test('a pattern may ignore case, and one that JavaScript would misread is refused', () => {
  expect(parsePattern('(?i)time ?out').test('TIMEOUT')).toBe(true);
  expect(() => parsePattern('[[:digit:]]')).toThrow('POSIX');
});
