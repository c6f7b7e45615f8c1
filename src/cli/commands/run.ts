import type { Exit, ExitRules } from '../../policy/exit-rules.ts';
import { PROFILES } from '../../policy/profiles.ts';
import { runAttempts } from '../../runner/run-attempts.ts';
import { hasRawBytes } from '../../system/bytes.ts';
import type { Argv } from '../../system/child.ts';
import { isTerminal } from '../../system/is-terminal.ts';
import { STDERR } from '../../system/output.ts';
import { platform } from '../../system/platform.ts';
import { CommandTarget } from '../../targets/command/command-target.ts';
import { DroppedOutput } from '../../targets/command/dropped-output.ts';
import { inputsFor } from '../../targets/command/inputs.ts';
import { isStdoutForAPerson, Stdout } from '../../targets/command/stdout.ts';
import { inBash } from '../../targets/command/supervise.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { RUN_FLAGS } from '../flags/run-flags.ts';
import { openLogFile } from '../options/log-file.ts';
import { checkEachFlags } from '../options/read-batch.ts';
import { readRunningOptions } from '../options/read-job.ts';

type RunArguments = ArgumentsOf<typeof RUN_FLAGS>;

function readCommand(args: RunArguments): Argv {
  const script = args.flags.shell;
  const [file = '', ...rest] = args.operands;
  if (script !== undefined && args.operands.length > 0) {
    args.complainOfOperands(
      '--shell takes the whole script as one word, and no command besides; put the script in quotes',
    );
  } else if (!(script ?? file)) {
    args.complainOfOperands("there is no command to run; give one after the flags, or use --shell 'SCRIPT'");
  }
  const argv: Argv = script === undefined ? [file, ...rest] : inBash(script);
  if (argv.some(hasRawBytes) && !platform().passesRawBytes) {
    args.problems.add('an argument is not UTF-8, which Node cannot pass on here; put it in a file');
  }
  return argv;
}

function readRules({ flags }: RunArguments): ExitRules {
  const setOf = (lists: readonly Exit[][]): Set<Exit> | undefined =>
    lists.length > 0 ? new Set(lists.flat()) : undefined;
  const { retryOn, stopOn, retryOnOutput } = flags;
  return { retryOn: setOf(retryOn), stopOn: setOf(stopOn), retryOnOutput };
}

function shouldHold({ flags }: RunArguments, mayDrop: boolean): boolean {
  const { stdout: mode, failedStdout } = flags;
  return (mode ?? failedStdout) ? mode !== 'live' : mayDrop && !isStdoutForAPerson();
}

export async function main(args: RunArguments): Promise<number> {
  const { flags, problems } = args;
  const running = await readRunningOptions(args);
  checkEachFlags(args, flags.failedStdout);
  const { policy, success, schedule, status } = running;
  const { maxBuffer } = flags;
  const mayRetry = policy.maxRetryAttempts !== 0 || policy.maxRetryDuration > 0n;
  const argv = readCommand(args);
  const showsDropped = !flags.quiet && !PROFILES[policy.profile].isPolling && isTerminal(STDERR);
  const dropped = shouldHold(args, mayRetry || flags.each)
    ? new DroppedOutput(openLogFile(flags.failedStdout, problems, 0o600), showsDropped)
    : undefined;
  const readers = mayRetry || schedule ? 'in-turn' : 'one';
  const inputs = await inputsFor(argv, {
    hasStdin: !flags.noStdin && !args.isStdinTaken && !schedule,
    readers: flags.each ? 'at-once' : readers,
    maxBuffer,
    notifier: status,
  });
  const command = {
    argv,
    isScript: flags.shell !== undefined,
    inputs,
    rules: readRules(args),
    success,
    idleTimeout: flags.idleTimeout,
  };
  if (flags.each) return (await import('../../batch/command-items.ts')).runEachCommand(args, running, command, dropped);
  return runAttempts(args, running, {
    makeTarget: (supervision) =>
      new CommandTarget(command, supervision, new Stdout({ dropped, maxBuffer, notifier: status })),
    deadlineSignal: flags.signal,
    close: () => inputs.close(),
  });
}
