// `run --each`.
import type { ArgumentsOf } from '../cli/arguments.ts';
import { PLACEHOLDER } from '../cli/flags/each-flags.ts';
import type { RUN_FLAGS } from '../cli/flags/run-flags.ts';
import type { RunningOptions } from '../cli/options/read-job.ts';
import { BadValue } from '../common/problems.ts';
import { hasRawBytes } from '../system/bytes.ts';
import type { Argv } from '../system/child.ts';
import { platform } from '../system/platform.ts';
import { delayOptimizer } from '../system/v8-settings.ts';
import { type Command, CommandTarget } from '../targets/command/command-target.ts';
import type { DroppedOutput } from '../targets/command/dropped-output.ts';
import { inBash } from '../targets/command/supervise.ts';
import { itemNamer } from '../transport/secrets.ts';
import type { ItemKind } from './item-kind.ts';
import { ItemStdout } from './item-stdout.ts';
import { runItems } from './run-items.ts';

/** Both ends of three pipes: stdout, stderr, and the one that ends the command along with retryctl. */
const FILES_PER_COMMAND = 6;

const USES_ARGUMENT = /\$\{?[1@*]/;

function withItem(argv: Argv, script: string | undefined, item: string): Argv {
  if (item.includes('\0')) throw new BadValue('an argument cannot hold NUL; if NUL ends the items, add -0');
  if (hasRawBytes(item) && !platform().passesRawBytes)
    throw new BadValue('it is not UTF-8, which Node cannot pass on here');
  if (script !== undefined) return inBash(script, item);
  if (!argv.some((word) => word.includes(PLACEHOLDER))) return [...argv, item];
  const [file = '', ...rest] = argv.map((word) => word.split(PLACEHOLDER).join(item));
  return [file, ...rest];
}

/** `dropped` is undefined if failed attempts' stdout is shown. */
export async function runEachCommand(
  args: ArgumentsOf<typeof RUN_FLAGS>,
  running: RunningOptions,
  command: Command,
  dropped: DroppedOutput | undefined,
): Promise<number> {
  const script = args.flags.shell ?? '';
  if (script.includes(PLACEHOLDER) && !USES_ARGUMENT.test(script)) {
    running.status.warn(`--shell leaves ${PLACEHOLDER} as it is; write "$1" for the item`);
  }
  const kind: ItemKind = {
    begin(item, { supervision, notifier, makeSpool, makeStderr, toStdout }) {
      const argv = withItem(command.argv, args.flags.shell, item);
      const stdout = new ItemStdout({ spool: makeSpool(), write: toStdout, dropped, notifier });
      return { target: new CommandTarget({ ...command, argv }, supervision, stdout, makeStderr()) };
    },
    nameOf: itemNamer([withItem(command.argv, args.flags.shell, PLACEHOLDER).join(' ')], /\{}|\$\{?1/g),
    filesPerJob: FILES_PER_COMMAND + command.inputs.filesPerAttempt,
    close: () => command.inputs.close(),
    deadlineSignal: args.flags.signal,
  };
  const status = await runItems(args, running, kind).finally(delayOptimizer());
  dropped?.throwIfFailed();
  return status;
}
