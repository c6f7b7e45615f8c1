// The way from a target to an exit status, which `run`, `http` and `grpc` share.
import type { ArgumentsOf } from '../cli/arguments.ts';
import type { RUNNING_FLAGS } from '../cli/flags/job-flags.ts';
import { openLogFile } from '../cli/options/log-file.ts';
import type { RunningArguments, RunningOptions } from '../cli/options/read-job.ts';
import { systemClock } from '../common/clock.ts';
import type { Notifier } from '../common/notifier.ts';
import { SIGNALS } from '../common/signals.ts';
import { retry, type RetryOptions } from '../engine/retry.ts';
import type { Target } from '../engine/target.ts';
import { randomSeed, seededDraw } from '../policy/jitter.ts';
import { EventLog } from '../report/run/events.ts';
import { Interrupts, type OtherSignals } from '../system/interrupts.ts';
import { ReaderLeft } from '../system/output.ts';
import type { HookItem } from '../targets/command/hook.ts';
import type { Supervision } from '../targets/command/supervise.ts';

export interface Runner {
  /** Makes the target for one run of attempts. */
  readonly makeTarget: (supervision: Supervision) => Target;
  /** Set if the target is a command, which is passed every signal. It is what a deadline sends first. */
  readonly deadlineSignal?: number;
  /** Whether the result is there already, so that no attempt is needed. */
  readonly isDone?: () => boolean;
  /** Frees what the runs of attempts have shared. */
  readonly close?: () => void;
}

/** What all of a job's runs of attempts share. */
export interface Job {
  readonly supervision: Supervision;
  readonly events: EventLog | undefined;
  readonly makeHook: ((item?: HookItem) => RetryOptions['beforeRetry']) | undefined;
}

/** Refuses bad input, and starts to listen for signals. Commands are passed every one, whatever `otherSignals` says. */
export async function startJob(
  { flags, problems }: ArgumentsOf<typeof RUNNING_FLAGS>,
  notifier: Notifier,
  deadlineSignal: number | undefined,
  otherSignals: OtherSignals,
): Promise<Job> {
  const { killAfter, label, beforeRetry: script } = flags;
  const eventsFile = openLogFile(flags.events, problems);
  problems.throwIfAny();
  const events = eventsFile === undefined ? undefined : new EventLog(eventsFile, systemClock, { label });
  const interrupts = new Interrupts(deadlineSignal === undefined ? otherSignals : 'pass-on');
  const supervision = { interrupts, deadlineSignal: deadlineSignal ?? SIGNALS.SIGTERM, killAfter, notifier };
  if (!script) return { supervision, events, makeHook: undefined };
  const { retryHook } = await import('../targets/command/hook.ts');
  return { supervision, events, makeHook: (item) => retryHook(script, supervision, item) };
}

/** Refuses bad input, then makes a run of attempts, once or on the schedule. Resolves to the exit status. */
export async function runAttempts(args: RunningArguments, options: RunningOptions, runner: Runner): Promise<number> {
  const { policy, status, schedule, seed } = options;
  const { makeTarget, deadlineSignal } = runner;
  const { supervision, events, makeHook } = await startJob(args, status, deadlineSignal, 'fatal');
  const { interrupts } = supervision;
  const beforeRetry = makeHook?.();
  const interrupt = interrupts.signal;
  let exitStatus = 0;

  /** Resolves to whether anyone is still reading. */
  const runOnce = async (): Promise<boolean> => {
    if (runner.isDone?.()) return true;
    const target = makeTarget(supervision);
    try {
      const draw = seededDraw(seed ?? randomSeed());
      const observers = events ? [status, events] : [status];
      const last = await retry(target, { policy, draw, clock: systemClock, interrupt, observers, beforeRetry });
      exitStatus = last.attempt.exitStatus;
      await interrupts.whileDelivering(() => target.deliver());
      events?.throwIfFailed();
      return last.attempt.report !== 'never';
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
    runner.close?.();
    interrupts.dieIfInterrupted();
  }
  return exitStatus;
}
