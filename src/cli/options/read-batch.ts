import type { Written } from '../../common/problems.ts';
import type { ArgumentsOf } from '../arguments.ts';
import type { EACH_FLAGS } from '../flags/each-flags.ts';
import type { RUNNING_FLAGS } from '../flags/job-flags.ts';
import { refuseSharedFiles } from './log-file.ts';

export type EachArguments = ArgumentsOf<typeof EACH_FLAGS & typeof RUNNING_FLAGS>;

/** Refuses the flags that need `--each` without it, and with it, anything else that would read stdin. */
export function checkEachFlags(args: EachArguments, failedStdout?: Written): void {
  if (!args.flags.each) return;
  args.mayRead('-', '--each');
  refuseSharedFiles([args.flags.failedItems], [args.flags.events, failedStdout], args.problems);
}
