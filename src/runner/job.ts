import { systemClock } from '../common/clock.ts';
import type { Nanos } from '../common/duration.ts';
import { SIGNALS } from '../common/signals.ts';
import type { RetryOptions } from '../engine/retry.ts';
import type { Schedule } from '../plan/schedule.ts';
import type { Resolved } from '../policy/policy.ts';
import type { SuccessRules } from '../policy/success.ts';
import { EventLog } from '../report/run/events.ts';
import type { Status } from '../report/run/status-lines.ts';
import { Interrupts, type OtherSignals } from '../system/interrupts.ts';
import type { HookItem } from '../targets/command/hook.ts';
import type { Supervision } from '../targets/command/supervise.ts';

/** What every job has. It is plain data, in which no mistake is left to find. */
export interface BasicJob extends Resolved {
  readonly seed: number | undefined;
  readonly success: SuccessRules;
  readonly quiet: boolean;
  /** Open for appending. */
  readonly eventsFile: number | undefined;
}

/** What `run`, `http` and `grpc` have. */
export interface Job extends BasicJob {
  readonly schedule: Schedule | undefined;
  readonly beforeRetry: string | undefined;
  readonly killAfter: Nanos | undefined;
  readonly maxBuffer: number;
  /** Set if it runs a command, which is passed every signal. It is what a deadline sends first. */
  readonly deadlineSignal?: number;
}

/** What all of a job's runs of attempts share. */
export interface JobContext {
  readonly supervision: Supervision;
  readonly events: EventLog | undefined;
  readonly makeHook: ((item?: HookItem) => RetryOptions['beforeRetry']) | undefined;
}

/** Starts to listen for signals. `otherSignals` is for a job that runs no command. */
export async function startJob(job: Job, status: Status, otherSignals: OtherSignals): Promise<JobContext> {
  const { eventsFile, killAfter, deadlineSignal, beforeRetry: script } = job;
  const { label } = status.messages;
  const events = eventsFile === undefined ? undefined : new EventLog(eventsFile, systemClock, { label });
  const interrupts = new Interrupts(deadlineSignal === undefined ? otherSignals : 'pass-on');
  const supervision = { interrupts, deadlineSignal: deadlineSignal ?? SIGNALS.SIGTERM, killAfter, notifier: status };
  if (!script) return { supervision, events, makeHook: undefined };
  const { retryHook } = await import('../targets/command/hook.ts');
  return { supervision, events, makeHook: (item) => retryHook(script, supervision, item) };
}
