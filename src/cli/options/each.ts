import type { ArgumentsOf } from '../arguments.ts';
import type { EACH_FLAGS } from '../flags/each.ts';
import type { RUNNING_FLAGS } from '../flags/running.ts';

export type EachArguments = ArgumentsOf<typeof EACH_FLAGS & typeof RUNNING_FLAGS>;

/** Refuses the flags that need `--each` without it, and with it, anything else that would read stdin. */
export function checkEachFlags(args: EachArguments): void {
  for (const name of ['null', 'jobs', 'rate', 'unordered', 'failedItems'] as const) args.require(name, 'each');
  args.exclude(['each'], ['schedule']);
  if (args.flags.each) args.mayRead('-', '--each');
}
