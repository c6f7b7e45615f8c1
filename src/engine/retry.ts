import { whenAborted } from '../common/abort.ts';
import { type Clock, sleepUntil } from '../common/clock.ts';
import { type Nanos, shorter } from '../common/duration.ts';
import { decider, type Decision, reachesTimeout, stopFor, type StopReason } from '../policy/decide.ts';
import type { Draw } from '../policy/jitter.ts';
import type { Policy } from '../policy/policy.ts';
import type { Attempt, AttemptAbort, Deadline, Target } from './target.ts';

/** One attempt and what follows it. Every reporter works from these. */
export interface Step {
  readonly number: number;
  /** When it started: on the clock, and from the start of the first attempt. */
  readonly began: Nanos;
  readonly at: Nanos;
  readonly duration: Nanos;
  readonly attempt: Attempt;
  readonly decision: Decision;
}

export interface Observer {
  /** An attempt has ended. */
  attempted?(step: Step): void;
  /** An attempt has failed, and a wait begins. */
  waiting?(step: Step): void;
  /** Nothing more happens until the clock reaches this time. */
  sleeping?(until: Nanos): void;
  /** The step is final: the next attempt is about to start, or there will be none. */
  finished?(step: Step): void;
}

export interface RetryOptions {
  readonly policy: Policy;
  readonly draw: Draw;
  readonly clock: Clock;
  readonly interrupt: AttemptAbort;
  readonly observers: readonly Observer[];
  /** Runs at the start of each wait, and resolves to whether the retries may go on. */
  readonly beforeRetry?: ((step: Step, deadline: Deadline | undefined) => Promise<boolean>) | undefined;
  /** Runs at the end of each wait, and resolves when the retry may start, or to the reason why it may not. */
  readonly waitForTurn?: (abort: AttemptAbort) => Promise<StopReason | null>;
}

/** Runs work that is cut short by an interrupt, or when the time comes. */
async function abortAt<T>(
  time: Nanos | null,
  options: RetryOptions,
  work: (abort: AttemptAbort, deadline?: Deadline) => Promise<T>,
): Promise<T> {
  const { clock, interrupt } = options;
  if (time === null) return work(interrupt);
  const controller = new AbortController();
  const deadline = new AbortController();
  const cancelTimer = clock.at(time, () => [deadline, controller].forEach((each) => each.abort('deadline')));
  const cancelRelay = whenAborted(interrupt, () => controller.abort(interrupt.reason));
  try {
    return await work(controller.signal, { at: time, signal: deadline.signal });
  } finally {
    cancelTimer();
    cancelRelay();
  }
}

/** Makes attempts until the policy says to stop, and resolves to the last step. */
export async function retry(target: Pick<Target, 'attempt'>, options: RetryOptions): Promise<Step> {
  const { policy, clock, interrupt, observers, beforeRetry, waitForTurn } = options;
  const decide = decider(policy, options.draw);
  const start = clock.now();
  const timeoutAt = policy.timeout === null ? null : start + policy.timeout;

  const take = async (number: number, began: Nanos): Promise<Step> => {
    const deadlineAt = policy.attemptDeadline === null ? timeoutAt : began + policy.attemptDeadline;
    const limit = deadlineAt === null ? null : shorter(deadlineAt, timeoutAt ?? deadlineAt);
    const attempt = await abortAt(limit, options, (abort, deadline) => target.attempt(number, abort, deadline));
    const ended = clock.now();
    const decision = interrupt.aborted
      ? stopFor('interrupted')
      : decide({ attempts: BigInt(number), began: began - start, elapsed: ended - start }, attempt.verdict);
    return { number, began, at: began - start, duration: ended - began, attempt, decision };
  };

  /** Resolves to the reason why the planned retry cannot happen after all, if there is one. */
  const waitOut = async (step: Step, wait: Nanos): Promise<StopReason | null> => {
    for (const observer of observers) observer.waiting?.(step);
    const mayGoOn =
      !beforeRetry || (await abortAt(timeoutAt, options, (_abort, deadline) => beforeRetry(step, deadline)));
    if (mayGoOn) {
      const until = start + step.at + step.duration + wait;
      for (const observer of observers) observer.sleeping?.(until);
      await sleepUntil(clock, until, interrupt);
    }
    const refusal = mayGoOn && waitForTurn ? await abortAt(timeoutAt, options, waitForTurn) : null;
    if (interrupt.aborted) return 'interrupted';
    if (reachesTimeout(policy, clock.now() - start)) return 'timeout';
    return mayGoOn ? refusal : 'hook-failed';
  };

  for (let number = 1, began = start; ; number += 1, began = clock.now()) {
    const planned = await take(number, began);
    for (const observer of observers) observer.attempted?.(planned);
    const lateStop = planned.decision.stop ? null : await waitOut(planned, planned.decision.wait);
    const step = lateStop ? { ...planned, decision: stopFor(lateStop) } : planned;
    for (const observer of observers) observer.finished?.(step);
    if (step.decision.stop) return step;
  }
}
