// `run --each`.
import { BadValue } from '../common/problems.ts';
import type { Messages } from '../report/messages.ts';
import { type CommandJob, prepareCommand } from '../runner/command-job.ts';
import { hasRawBytes } from '../system/bytes.ts';
import type { Argv } from '../system/child.ts';
import { platform } from '../system/platform.ts';
import { delayOptimizer } from '../system/v8-settings.ts';
import { CommandTarget } from '../targets/command/command-target.ts';
import { inBash } from '../targets/command/supervise.ts';
import { PLACEHOLDER } from '../targets/http/url-template.ts';
import { itemNamer } from '../transport/secrets.ts';
import { Batch, type BatchResult, type BatchSettings } from './batch.ts';
import { itemStdout } from './item-stdout.ts';

/** Both ends of three pipes: stdout, stderr, and the one that ends the command along with retryctl. */
const FILES_PER_COMMAND = 6;

const USES_ARGUMENT = /\$\{?[1@*]/;

function withItem({ argv, script }: CommandJob, item: string): Argv {
  if (item.includes('\0')) throw new BadValue('an argument cannot hold NUL; if NUL ends the items, add -0');
  if (hasRawBytes(item) && !platform().passesRawBytes) {
    throw new BadValue('it is not UTF-8, which Node cannot pass on here');
  }
  if (script !== undefined) return inBash(script, item);
  if (!argv.some((word) => word.includes(PLACEHOLDER))) return [...argv, item];
  const [file = '', ...rest] = argv.map((word) => word.split(PLACEHOLDER).join(item));
  return [file, ...rest];
}

export async function runCommands(job: CommandJob, settings: BatchSettings, messages: Messages): Promise<BatchResult> {
  const batch = new Batch(job, settings, messages);
  if (job.script?.includes(PLACEHOLDER) && !USES_ARGUMENT.test(job.script)) {
    batch.status.warn(`--shell leaves ${PLACEHOLDER} as it is; write "$1" for the item`);
  }
  const { command, dropped } = await prepareCommand(job, batch.status, true);
  const result = await batch
    .run({
      begin(item, { supervision, notifier, makeSpool, makeStderr, toStdout }) {
        const output = makeSpool();
        const stdout = itemStdout(output, dropped ?? toStdout, notifier);
        const argv = withItem(job, item);
        return { target: new CommandTarget({ ...command, argv }, supervision, stdout, makeStderr()), output };
      },
      nameOf: itemNamer([withItem(job, PLACEHOLDER).join(' ')], /\{}|\$\{?1/g),
      filesPerJob: FILES_PER_COMMAND + command.inputs.filesPerAttempt,
      close: () => command.inputs.close(),
    })
    .finally(delayOptimizer());
  dropped?.throwIfFailed();
  return result;
}
