import type { Exit, ExitRules } from '../../policy/exit-rules.ts';
import { type CommandJob, runCommand } from '../../runner/command-job.ts';
import { hasRawBytes } from '../../system/bytes.ts';
import type { Argv } from '../../system/child.ts';
import { platform } from '../../system/platform.ts';
import { inBash } from '../../targets/command/supervise.ts';
import { type Template, type TemplateParser, WHOLE_ITEM } from '../../targets/placeholders/template.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { statusOfBatch, statusOfRun } from '../exit-status.ts';
import type { RUN_FLAGS } from '../flags/run-flags.ts';
import { openLogFile } from '../options/log-file.ts';
import { readBatch, reserveItems } from '../options/read-batch.ts';
import { finishJob, readJobFlags } from '../options/read-job.ts';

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

/** The command of `--each`. The item is in place of each placeholder, or else the last argument, which a script sees as `$1`. */
function wordsOfItems(argv: Argv, script: string | undefined, templates: TemplateParser): Template[] {
  if (script !== undefined) {
    return [
      ...inBash(script, '')
        .slice(0, -1)
        .map((word) => [word]),
      [WHOLE_ITEM],
    ];
  }
  const words = argv.map((word) => templates.text(word));
  return templates.found.length > 0 ? words : [...words, [WHOLE_ITEM]];
}

function readRules({ flags }: RunArguments): ExitRules {
  const setOf = (lists: readonly Exit[][]): Set<Exit> | undefined =>
    lists.length > 0 ? new Set(lists.flat()) : undefined;
  const { retryOn, stopOn, retryOnOutput } = flags;
  return { retryOn: setOf(retryOn), stopOn: setOf(stopOn), retryOnOutput };
}

export async function main(args: RunArguments): Promise<number> {
  const { flags, problems, messages } = args;
  const shared = await readJobFlags(args);
  const templates = reserveItems(args);
  const argv = readCommand(args);
  const words = problems.guard(() => wordsOfItems(argv, flags.shell, templates)) ?? [];
  const batch = readBatch(args, templates, ['run', ...argv], flags.failedStdout);
  const job: CommandJob = finishJob(args, {
    ...shared,
    argv,
    script: flags.shell,
    rules: readRules(args),
    idleTimeout: flags.idleTimeout,
    deadlineSignal: flags.signal,
    hasStdin: !flags.noStdin && !args.stdinReader && !shared.schedule,
    stdoutMode: flags.failedStdout ? 'hold' : flags.stdout,
    failedStdoutFile: openLogFile(flags.failedStdout, problems, 0o600),
  });
  if (!batch) return statusOfRun(await runCommand(job, messages));
  return statusOfBatch(await (await import('../../batch/command-items.ts')).runCommands(job, words, batch, messages));
}
