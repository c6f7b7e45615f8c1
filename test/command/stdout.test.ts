import { expect, onTestFinished, test, vi } from 'vitest';
import { DroppedOutput } from '../../src/targets/command/dropped-output.ts';
import { Stdout } from '../../src/targets/command/stdout.ts';

test('a long hold is explained once, and a short one not at all', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const notes = [];
  const stdout = new Stdout(new DroppedOutput(), 99, { note: (text) => notes.push(text) });
  const holdFor = async (milliseconds) => {
    await stdout.take(Buffer.from('a'));
    vi.advanceTimersByTime(milliseconds);
    stdout.endAttempt();
    return notes.length;
  };
  expect([await holdFor(9000), await holdFor(9000), await holdFor(11_000), await holdFor(11_000)]).toEqual([
    0, 0, 1, 1,
  ]);
  expect(notes[0]).toContain('--stdout live');
});
