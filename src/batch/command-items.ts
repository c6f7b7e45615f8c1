// `run --each`.
import type { Messages } from '../report/messages.ts';
import { type CommandJob, prepareCommand } from '../runner/command-job.ts';
import { chunksOf, type Spool } from '../system/spool/spool.ts';
import { delayOptimizer } from '../system/v8-settings.ts';
import { CommandTarget } from '../targets/command/command-target.ts';
import { asArgument } from '../targets/placeholders/contexts.ts';
import { outlineOf, type Template } from '../targets/placeholders/template.ts';
import { itemNamer } from '../transport/secrets.ts';
import { Batch, type BatchResult, type BatchSettings } from './batch.ts';
import type { ItemKind } from './item-kind.ts';
import { itemStdout } from './item-stdout.ts';

/** Both ends of three pipes: stdout, stderr, and the one that ends the command along with retryctl. */
const FILES_PER_COMMAND = 6;

const USES_ARGUMENT = /\$\{?[1@*]/;

export async function runCommands(
  job: CommandJob,
  words: readonly Template[],
  settings: BatchSettings,
  messages: Messages,
): Promise<BatchResult> {
  const batch = await Batch.open(job, settings, messages);
  if (job.script?.includes('{}') && !USES_ARGUMENT.test(job.script)) {
    batch.status.warn('--shell leaves {} as it is; write "$1" for the item');
  }
  const { command, dropped } = await prepareCommand(job, batch.status, true);
  const begin: ItemKind['begin'] = async (item, { supervision, notifier, makeSpool, makeStderr, toStdout }) => {
    const [file = '', ...rest] = words.map((word) => asArgument(word, item));
    const output = makeSpool();
    const failedOutput = settings.resultsPath === undefined ? undefined : makeSpool();
    const keep = async (spool: Spool): Promise<void> => {
      failedOutput?.replaceWith(chunksOf(spool, 0));
      if (dropped?.file !== undefined) await dropped.drop(spool, notifier);
    };
    const stdout = itemStdout(output, failedOutput ? keep : (dropped ?? toStdout), notifier);
    const target = new CommandTarget({ ...command, argv: [file, ...rest] }, supervision, stdout, makeStderr());
    return { target, output, failedOutput };
  };
  const result = await batch
    .run({
      begin,
      nameOf: itemNamer([words.map(outlineOf).join(' ')], /\{}|\$\{?1/g),
      filesPerJob: FILES_PER_COMMAND + command.inputs.filesPerAttempt,
      close: () => command.inputs.close(),
    })
    .finally(delayOptimizer());
  dropped?.throwIfFailed();
  return result;
}
