import { untilAborted, whenAborted } from '../../common/abort.ts';
import { systemClock } from '../../common/clock.ts';
import { type Nanos, SECOND } from '../../common/duration.ts';
import type { Notifier } from '../../common/notifier.ts';
import { SIGNALS, statusOfSignal } from '../../common/signals.ts';
import { type Interrupts, isStopSignal } from '../../system/interrupts.ts';
import type { Argv, Child, ChildExit, Program } from '../../system/spawn/child.ts';
import { startChild } from '../../system/spawn/start.ts';
import { newMarker, ProcessTree } from './process-tree.ts';
import { Terminator } from './terminator.ts';

/** How commands are ended. */
export interface Supervision {
  readonly interrupts: Interrupts;
  /** What a deadline sends first. */
  readonly deadlineSignal: number;
  /** Undefined unless the user gave it. */
  readonly killAfter: Nanos | undefined;
  readonly notifier: Notifier;
}

export interface Launch extends Program {
  /** Any of these ends the command and all that it started. */
  readonly deadlines: readonly (AbortSignal | undefined)[];
}

export interface Termination extends ChildExit {
  /** Set if retryctl ended it. */
  readonly endedBy?: 'deadline' | 'kill-after' | undefined;
  /** Some process could not be ended. */
  readonly leftRunning?: boolean;
}

export class CannotStart extends Error {}

export const inBash = (script: string): Argv => ['bash', '-e', '-o', 'pipefail', '-c', '--', script];

const KILL_AFTER_DEADLINE = 5n * SECOND;
/** Stands for a command that was cut short before it started, or whose end was not seen. */
const TERMINATED: ChildExit = { status: statusOfSignal(SIGNALS.SIGTERM), signal: SIGNALS.SIGTERM };

async function watch(
  child: Child,
  terminator: Terminator,
  deadlines: Launch['deadlines'],
  { interrupts, deadlineSignal, killAfter }: Supervision,
): Promise<Termination> {
  const timeUp = new AbortController();
  let passingOn = Promise.resolve();
  let cancelKill: (() => void) | undefined;
  const unsubscribe = interrupts.subscribe((signal) => {
    // A second signal is the way to hurry what the command has left running.
    if (isStopSignal(signal) && interrupts.signal.aborted && !child.isRunning) return terminator.forgetSignals();
    passingOn = passingOn.then(() => terminator.passOn(signal));
    if (!isStopSignal(signal) || killAfter === undefined) return;
    cancelKill ??= systemClock.at(systemClock.now() + killAfter, () => timeUp.abort('kill-after'));
  });
  const unwatch = deadlines.map((deadline) => deadline && whenAborted(deadline, () => timeUp.abort('deadline')));

  try {
    const exit = await untilAborted(child.exited, timeUp.signal);
    // Ctrl-C may kill the command a moment before it reaches retryctl.
    if (exit?.status !== 0) await new Promise(setImmediate);
    await passingOn;
    const endedBy: Termination['endedBy'] = child.isRunning ? timeUp.signal.reason : undefined;
    if (!endedBy && !interrupts.signal.aborted) return await child.exited;

    if (!endedBy) await terminator.endLeftovers(timeUp.signal);
    if (!timeUp.signal.aborted) return await child.exited;
    const allEnded = await (timeUp.signal.reason === 'deadline'
      ? terminator.endAll(deadlineSignal, killAfter ?? KILL_AFTER_DEADLINE)
      : terminator.endAll(SIGNALS.SIGKILL, 0n));
    return { ...(child.isRunning ? TERMINATED : await child.exited), endedBy, leftRunning: !allEnded };
  } finally {
    for (const cancel of [unsubscribe, cancelKill, ...unwatch]) cancel?.();
    await child.close();
  }
}

/**
 * Runs a command to its end, passing signals on to it. After a deadline or a signal that stops the job, everything
 * that it started has ended too when this resolves. Throws CannotStart.
 */
export async function supervise(launch: Launch, supervision: Supervision): Promise<Termination> {
  const { argv, descriptors, variables, deadlines } = launch;
  if (supervision.interrupts.signal.aborted) return TERMINATED;
  if (deadlines.some((deadline) => deadline?.aborted)) return { ...TERMINATED, endedBy: 'deadline' };
  const marker = newMarker();
  const child = await startChild({ argv, descriptors, variables: { ...variables, [marker]: '1' } }).catch(
    (cause: unknown) => {
      throw new CannotStart(argv[0], { cause });
    },
  );
  return watch(child, new Terminator(new ProcessTree(child, marker), supervision.notifier), deadlines, supervision);
}
