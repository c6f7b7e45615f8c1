import { systemClock } from '../common/clock.ts';
import { retry } from '../engine/retry.ts';
import type { Attempt, Target } from '../engine/target.ts';
import { randomSeed, seededDraw } from '../policy/jitter.ts';
import type { Status } from '../report/run/status-lines.ts';
import { ReaderLeft } from '../system/output.ts';
import type { Supervision } from '../targets/command/supervise.ts';
import { type Job, startJob } from './job.ts';

interface TargetSource {
  /** The target for one run of attempts. Undefined if the result is there already. */
  readonly make: (supervision: Supervision) => Target | undefined;
  /** Frees what the runs have shared. */
  readonly close?: () => void;
}

/** Makes a run of attempts, once or on the schedule. Resolves to the last attempt, if there was one. */
export async function runAttempts(job: Job, status: Status, targets: TargetSource): Promise<Attempt | undefined> {
  const { policy, schedule, seed } = job;
  const { supervision, events, makeHook } = await startJob(job, status, 'fatal');
  const { interrupts } = supervision;
  const beforeRetry = makeHook?.();
  const interrupt = interrupts.signal;
  let last: Attempt | undefined;

  /** Resolves to whether anyone is still reading. */
  const runOnce = async (): Promise<boolean> => {
    const target = targets.make(supervision);
    if (!target) return true;
    try {
      const draw = seededDraw(seed ?? randomSeed());
      const observers = events ? [status, events] : [status];
      last = (await retry(target, { policy, draw, clock: systemClock, interrupt, observers, beforeRetry })).attempt;
      await interrupts.whileDelivering(() => target.deliver());
      events?.throwIfFailed();
      return last.report !== 'never';
    } catch (error) {
      if (error instanceof ReaderLeft) return false;
      throw error;
    } finally {
      target.close();
    }
  };

  try {
    if (schedule) await (await import('./on-schedule.ts')).runAttemptsOnSchedule(schedule, status, interrupt, runOnce);
    else await runOnce();
  } finally {
    targets.close?.();
    interrupts.dieIfInterrupted();
  }
  return last;
}
