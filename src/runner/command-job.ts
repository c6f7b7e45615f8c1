import type { Notifier } from '../common/notifier.ts';
import type { Attempt } from '../engine/target.ts';
import { PROFILES } from '../policy/profiles.ts';
import type { Messages } from '../report/messages.ts';
import { Status } from '../report/run/status-lines.ts';
import { isTerminal } from '../system/is-terminal.ts';
import { STDERR } from '../system/output.ts';
import { type Command, CommandTarget } from '../targets/command/command-target.ts';
import { DroppedOutput } from '../targets/command/dropped-output.ts';
import { inputsFor } from '../targets/command/inputs.ts';
import { isStdoutForAPerson, Stdout } from '../targets/command/stdout.ts';
import type { Job } from './job.ts';
import { runAttempts } from './run-attempts.ts';

export interface CommandJob extends Job, Omit<Command, 'inputs'> {
  readonly hasStdin: boolean;
  /** Undefined leaves the choice to where stdout leads. */
  readonly stdoutMode: 'live' | 'hold' | undefined;
  /** Open for appending. */
  readonly failedStdoutFile: number | undefined;
}

/** `dropped` is undefined if failed attempts' stdout is shown. `isShared` is whether many items run the command. */
export async function prepareCommand(
  job: CommandJob,
  notifier: Notifier,
  isShared: boolean,
): Promise<{ command: Command; dropped: DroppedOutput | undefined }> {
  const { policy, stdoutMode, hasStdin, maxBuffer } = job;
  const mayRetry = policy.maxRetryAttempts !== 0 || policy.maxRetryDuration > 0n;
  const holds = stdoutMode ? stdoutMode === 'hold' : (mayRetry || isShared) && !isStdoutForAPerson();
  const showsDropped = !job.quiet && !PROFILES[policy.profile].isPolling && isTerminal(STDERR);
  const readers = mayRetry || job.schedule ? 'in-turn' : 'one';
  const inputs = await inputsFor(job.argv, { hasStdin, readers: isShared ? 'at-once' : readers, maxBuffer, notifier });
  return {
    command: { ...job, inputs },
    dropped: holds ? new DroppedOutput(job.failedStdoutFile, showsDropped) : undefined,
  };
}

export async function runCommand(job: CommandJob, messages: Messages): Promise<Attempt | undefined> {
  const notifier = new Status(job, messages, job.quiet);
  const { command, dropped } = await prepareCommand(job, notifier, false);
  return runAttempts(job, notifier, {
    make: (supervision) => new CommandTarget(command, supervision, new Stdout(dropped, job.maxBuffer, notifier)),
    close: () => command.inputs.close(),
  });
}
