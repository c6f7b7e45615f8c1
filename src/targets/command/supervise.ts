import { untilAborted, whenAborted } from '../../common/abort.ts';
import { systemClock } from '../../common/clock.ts';
import { type Nanos, SECOND } from '../../common/duration.ts';
import { lazily } from '../../common/lazily.ts';
import type { Notifier } from '../../common/notifier.ts';
import { SIGNALS, statusOfSignal } from '../../common/signals.ts';
import type { Argv, Child, ChildExit, Program } from '../../system/child.ts';
import { type Interrupts, isStopSignal } from '../../system/interrupts.ts';
import { platform } from '../../system/platform.ts';
import type { OutputPipe } from './output-pipe.ts';
import { listProcesses, newMarker, ProcessTree } from './process-tree.ts';
import { describeProcess, Terminator } from './terminator.ts';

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
  /** As with `$(...)`, the command has ended only once this is closed too. */
  readonly awaitedOutput?: OutputPipe | undefined;
}

export interface Termination extends ChildExit {
  /** Set if retryctl ended it. */
  readonly endedBy?: 'deadline' | 'kill-after' | undefined;
  /** Some process could not be ended. */
  readonly leftRunning?: boolean;
}

export class CannotStart extends Error {}

/** `item` is the script's `$1`. */
export function inBash(script: string, item?: string): Argv {
  return ['bash', '-e', '-o', 'pipefail', '-c', '--', script, ...(item === undefined ? [] : ['bash', item])];
}

const KILL_AFTER_DEADLINE = 5n * SECOND;
const EXPLAIN_OPEN_OUTPUT_AFTER = 10n * SECOND;
/** Stands for a command that was cut short before it started, or whose end was not seen. */
const TERMINATED: ChildExit = { status: statusOfSignal(SIGNALS.SIGTERM), signal: SIGNALS.SIGTERM };

/** What is left to do once a signal or a deadline has cut into a command. */
async function windDown(
  child: Child,
  terminator: Terminator,
  timeUp: AbortSignal,
  { interrupts, deadlineSignal, killAfter }: Supervision,
  isOutputOpen: boolean,
): Promise<Termination> {
  const endedBy: Termination['endedBy'] = child.isRunning || isOutputOpen ? timeUp.reason : undefined;
  if (!endedBy && !interrupts.signal.aborted) return child.exited;
  if (!endedBy) await terminator.endLeftovers(timeUp);
  if (!timeUp.aborted) return child.exited;
  const allEnded = await (timeUp.reason === 'deadline'
    ? terminator.endAll(deadlineSignal, killAfter ?? KILL_AFTER_DEADLINE)
    : terminator.endAll(SIGNALS.SIGKILL, 0n));
  return { ...(child.isRunning ? TERMINATED : await child.exited), endedBy, leftRunning: !allEnded };
}

/** Waits for what a command has left running to close its stdout. Resolves to false if that is cut short. */
async function awaitClosing(
  output: OutputPipe,
  tree: ProcessTree,
  timeUp: AbortSignal,
  { interrupts, notifier }: Supervision,
): Promise<boolean> {
  const cancel = systemClock.at(systemClock.now() + EXPLAIN_OPEN_OUTPUT_AFTER, () => {
    const holder = listProcesses().find(({ pid }) => output.isWrittenBy(pid)) ?? tree.list()[0];
    const name = holder ? describeProcess(holder) : 'a process';
    notifier.note(`waiting for ${name}, which has the command's stdout open; start it with >/dev/null to go on`);
  });
  const closed = output.readToEnd().then(() => true);
  return (await untilAborted(untilAborted(closed, interrupts.signal), timeUp).finally(cancel)) ?? false;
}

async function watch(
  tree: ProcessTree,
  { deadlines, awaitedOutput }: Launch,
  supervision: Supervision,
): Promise<Termination> {
  const { interrupts, killAfter, notifier } = supervision;
  const child = tree.command;
  // Most commands end by themselves, and then need neither.
  const terminator = lazily(() => new Terminator(tree, notifier));
  const timeUp = lazily(() => new AbortController());
  let passingOn: Promise<void> | undefined;
  let cancelKill: (() => void) | undefined;
  const unsubscribe = interrupts.subscribe((signal) => {
    // A second signal is the way to hurry what the command has left running.
    if (isStopSignal(signal) && interrupts.signal.aborted && !child.isRunning) return terminator().forgetSignals();
    passingOn = Promise.resolve(passingOn).then(() => terminator().passOn(signal));
    if (!isStopSignal(signal) || killAfter === undefined) return;
    cancelKill ??= systemClock.at(systemClock.now() + killAfter, () => timeUp().abort('kill-after'));
  });
  const unwatch = deadlines.map((deadline) => deadline && whenAborted(deadline, () => timeUp().abort('deadline')));
  const hasTimeLimit = killAfter !== undefined || deadlines.some(Boolean);

  try {
    const exit = await (hasTimeLimit ? untilAborted(child.exited, timeUp().signal) : child.exited);
    // Ctrl-C may kill the command a moment before it reaches retryctl.
    if (exit?.status !== 0) await new Promise(setImmediate);
    const isOutputOpen =
      exit !== undefined &&
      awaitedOutput !== undefined &&
      !(await awaitedOutput.catchUp()) &&
      !(await awaitClosing(awaitedOutput, tree, timeUp().signal, supervision));
    if (exit && !isOutputOpen && !passingOn && !interrupts.signal.aborted) return exit;
    await passingOn;
    const ended = await windDown(child, terminator(), timeUp().signal, supervision, isOutputOpen);
    // Its output may have been cut off.
    return isOutputOpen && ended.status === 0 ? { ...ended, ...TERMINATED } : ended;
  } finally {
    unsubscribe();
    cancelKill?.();
    for (const cancel of unwatch) cancel?.();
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
  const child = await platform()
    .startChild({ argv, descriptors, variables: [...variables, `${marker}=1`] })
    .catch((cause: unknown) => {
      throw new CannotStart(argv[0], { cause });
    });
  const tree = new ProcessTree(child, marker, descriptors, supervision.interrupts.signal);
  return watch(tree, launch, supervision);
}
