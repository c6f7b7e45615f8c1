import { expect, onTestFinished, test, vi } from 'vitest';
import { SECOND } from '../../src/common/duration.ts';
import { IdleTimer } from '../../src/common/idle-timer.ts';

test('output puts the limit off, and so does a slow reader', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let isIdle = false;
  const timer = new IdleTimer(10n * SECOND, () => (isIdle = true));
  const isIdleAfter = async (seconds) => {
    await vi.advanceTimersByTimeAsync(seconds * 1000);
    return isIdle;
  };
  expect(await isIdleAfter(9)).toBe(false);
  void timer.whilePassingOn(new Promise((resolve) => setTimeout(resolve, 60_000)));
  expect([await isIdleAfter(69), await isIdleAfter(2)]).toEqual([false, true]);
});
