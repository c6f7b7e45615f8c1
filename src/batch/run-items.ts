// The way from the items on stdin to an exit status, which `run` and `http` share.
import type { EachArguments } from '../cli/options/read-batch.ts';
import type { RunningOptions } from '../cli/options/read-job.ts';
import { startJob } from '../runner/run-attempts.ts';
import { isTerminal } from '../system/is-terminal.ts';
import { STDIN } from '../system/output.ts';
import { Batch } from './batch.ts';
import { readFailedItems } from './failed-items.ts';
import { ItemAccounts } from './item-accounts.ts';
import type { ItemKind } from './item-kind.ts';
import { ItemReader } from './item-reader.ts';
import { ItemSplitter } from './item-splitter.ts';
import { jobsWithinFileLimit } from './open-files.ts';

/** Refuses bad input, then gives each item a run of attempts. Resolves to the exit status. */
export async function runItems(args: EachArguments, options: RunningOptions, kind: ItemKind): Promise<number> {
  const { flags, problems } = args;
  const separator = flags.null ? '\0' : '\n';
  const failures = readFailedItems(flags.failedItems, separator, problems);
  const job = await startJob(args, options.status, kind.deadlineSignal, 'stop');
  const jobs = jobsWithinFileLimit(flags.jobs, kind.filesPerJob, options.status);
  if (isTerminal(STDIN)) options.status.note('type an item on each line, and then Ctrl-D');
  return new Batch(
    flags,
    options,
    kind,
    job,
    new ItemAccounts(new ItemReader(new ItemSplitter(separator, flags.maxBuffer)), failures),
    jobs,
  ).run();
}
