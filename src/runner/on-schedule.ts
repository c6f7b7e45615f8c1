import ms from 'ms';
import { systemClock } from '../common/clock.ts';
import type { Notifier } from '../common/notifier.ts';
import { countOf } from '../common/words.ts';
import { runOnSchedule, type SkipCause } from '../engine/scheduled.ts';
import type { Schedule } from '../plan/schedule.ts';
import { WallClock } from '../plan/wall-clock.ts';

const CAUSES: Record<SkipCause, string> = {
  overlap: 'the one before was still going',
  'clock-jump': 'the clock was set forward, or retryctl was suspended',
};

export function runAttemptsOnSchedule(
  schedule: Schedule,
  notifier: Notifier,
  interrupt: AbortSignal,
  run: () => Promise<boolean>,
): Promise<void> {
  const wallClock = new WallClock(schedule.zone);
  const timeOf = (time: number): string => `${wallClock.format(time)} ${wallClock.zoneName}`;
  return runOnSchedule({
    schedule,
    clock: systemClock,
    interrupt,
    run,
    announce: (next) =>
      notifier.note(`next run at ${timeOf(next)}, in about ${ms(next - systemClock.date(), { long: true })}`),
    reportSkipped: (count, first, cause) =>
      notifier.note(`skipped ${countOf(count, 'run')}, from ${timeOf(first)}: ${CAUSES[cause]}`),
  });
}
