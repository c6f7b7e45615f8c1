import { checkPaths } from '../../check/check-paths.ts';
import { failsBuild } from '../../check/verdict.ts';
import { CHECK_REPORTERS, sayFault } from '../../report/check/reporters.ts';
import { print, ReaderLeft } from '../../system/output.ts';
import type { ArgumentsOf } from '../arguments.ts';
import { CHECK_FLAGS } from '../flags/check-flags.ts';

type CheckArguments = ArgumentsOf<typeof CHECK_FLAGS>;

function listRules(args: CheckArguments): number {
  const { format } = args.flags;
  const { rules } = CHECK_REPORTERS[format];
  if (!rules) args.problems.add(`--list-rules has no ${format} format; use table or json`);
  if (args.operands.length > 0) args.complainOfOperands('--list-rules checks nothing; drop it, or the paths');
  args.problems.throwIfAny();
  print(rules?.() ?? []);
  return 0;
}

export async function main(args: CheckArguments): Promise<number> {
  const { flags, operands } = args;
  if (flags.listRules) return listRules(args);
  if (operands.length === 0 && !flags.allowEmpty) {
    args.complainOfOperands('there is nothing to check; name files or folders, as in: retryctl check .');
  }
  args.problems.throwIfAny();

  const ignore = flags.ignore.filter((code) => !flags.failOn.includes(code));
  const result = await checkPaths(operands, { ...flags, ignore, onFault: (fault) => sayFault(fault, args.messages) });
  const { report, annotatesFiles } = CHECK_REPORTERS[flags.format];
  try {
    if (annotatesFiles || result.reviews.length > 0 || !result.hasBadPath) print(report(result, flags));
  } catch (error) {
    // `check | head` must still fail on an error.
    if (!(error instanceof ReaderLeft)) throw error;
  }
  if (result.hasBadPath) return 2;
  return failsBuild(result, flags) ? 1 : 0;
}
